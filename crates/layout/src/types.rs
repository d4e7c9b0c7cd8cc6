//! Types, with the place of every part.

use framelens_texel::TexelFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// Thirty-two bits.
    Bool,
    Int {
        bits: u32,
    },
    Uint {
        bits: u32,
    },
    Float {
        bits: u32,
    },
    /// A 64-bit device address.
    Address,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, u32),
    /// `stride` is the distance between columns, or between rows if it is `row_major`.
    Matrix {
        scalar: Scalar,
        columns: u32,
        rows: u32,
        stride: u32,
        row_major: bool,
    },
    /// With no count, it runs to the end of the data.
    Array {
        element: Box<Type>,
        count: Option<u32>,
        stride: u32,
    },
    Struct {
        name: String,
        members: Vec<Member>,
    },
    /// A vertex attribute or an element of a texel buffer.
    Texel(TexelFormat),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub offset: u32,
    pub ty: Type,
}

impl Scalar {
    pub fn bytes(self) -> u32 {
        match self {
            Scalar::Bool => 4,
            Scalar::Int { bits } | Scalar::Uint { bits } | Scalar::Float { bits } => bits.div_ceil(8).clamp(1, 8),
            Scalar::Address => 8,
        }
    }
}

impl Type {
    /// An array that runs to the end of the data. With a stride of zero it is tightly packed.
    pub fn rows(element: Type, stride: u32) -> Type {
        let stride = if stride == 0 { element.size() as u32 } else { stride };
        Type::Array { element: Box::new(element), count: None, stride }
    }

    /// The bytes that it spans. An array with no count spans none, and a structure ends with its last member.
    pub fn size(&self) -> u64 {
        // A stride may be shorter than what it repeats.
        let repeated = |count: u32, stride: u32, each: u64| match count {
            0 => 0,
            _ => (u64::from(count - 1) * u64::from(stride)).saturating_add(each.max(stride.into())),
        };
        match *self {
            Type::Scalar(scalar) => scalar.bytes().into(),
            Type::Vector(scalar, count) => u64::from(scalar.bytes()) * u64::from(count),
            Type::Matrix { scalar, columns, rows, stride, row_major } => {
                let (count, length) = if row_major { (rows, columns) } else { (columns, rows) };
                repeated(count, stride, Type::Vector(scalar, length).size())
            }
            Type::Array { ref element, count, stride } => repeated(count.unwrap_or(0), stride, element.size()),
            Type::Struct { ref members, .. } => {
                members.iter().map(|member| member.ty.size().saturating_add(member.offset.into())).max().unwrap_or(0)
            }
            Type::Texel(ref format) => format.bytes.into(),
        }
    }
}

impl Member {
    /// Shaders without debug information have no names.
    pub(crate) fn shown_name(&self, index: usize) -> String {
        if self.name.is_empty() { format!("member{index}") } else { self.name.clone() }
    }
}
