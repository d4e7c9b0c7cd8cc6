//! The table of image formats.

use super::enums::Enums;
use super::registry::{children, items, name_of};
use anyhow::{Context, Result};
use roxmltree::Document;
use std::collections::BTreeMap;
use std::fmt::Write;

pub fn table(document: &Document, enums: &Enums) -> Result<String> {
    let mut rows = BTreeMap::new();
    for format in items(document, "formats", "format") {
        let Ok(value) = enums.value(name_of(format)) else { continue };
        let bytes = format.attribute("blockSize").context("a format without a block size")?;
        let extent = format.attribute("blockExtent").unwrap_or("1,1,1").replace(',', ", ");
        let packed = format.attribute("packed").unwrap_or("0");
        let mut row = format!("{value} {:?} {bytes} [{extent}] {packed} [", name_of(format));
        for component in children(format, "component").filter(|_| !format.has_attribute("compressed")) {
            let attribute = |name| component.attribute(name).context("a component lacks an attribute");
            write!(row, "({} {} {})", attribute("name")?, attribute("bits")?, attribute("numericFormat")?)?;
        }
        row += "] [";
        for plane in children(format, "plane") {
            write!(row, "({})", enums.value(plane.attribute("compatible").context("a plane without a format")?)?)?;
        }
        rows.insert(value, format!("    {row}];\n"));
    }
    let legend = "// value, name, block bytes, block extent, packed word bits, components, planes' formats";
    Ok(format!("{legend}\nformats! {{\n{}}}\n", rows.into_values().collect::<String>()))
}
