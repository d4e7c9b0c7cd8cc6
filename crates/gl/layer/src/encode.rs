//! Appends a call to its context's log, with all that the driver read through its pointers.

use crate::calls::Passing;
use crate::context::Context;
use crate::routes::Route;
use crate::session;
use framelens_gl_api::{Command, Length, Parameter, Value, put_word};
use framelens_gl_driver::Driver;
use framelens_gl_driver::pixels::type_bytes;
use framelens_gl_driver::pointers::{self, LOWEST_ADDRESS, MAX_POINTER_BYTES, Words};
use framelens_schema::wire;
use std::borrow::Cow;
use std::slice::from_raw_parts;

/// Up to here, we take a call's word for how much its pointer holds.
const TRUSTED_BYTES: usize = 4096;
/// This many of this many elements are trusted too.
const FEW: u64 = 16;

/// The program's memory, if it is there. A call that the driver refuses may name far more than the program has.
pub unsafe fn readable<'a>(address: u64, bytes: usize) -> Option<&'a [u8]> {
    let page = address & !(libc::sysconf(libc::_SC_PAGESIZE) as u64 - 1);
    let end =
        address.checked_add(bytes as u64).filter(|_| address >= LOWEST_ADDRESS && bytes <= isize::MAX as usize)?;
    let (start, length) = (page as *mut _, (end - page) as usize);
    let is_there = match libc::madvise(start, length, libc::MADV_POPULATE_READ) {
        0 => true,
        _ if std::io::Error::last_os_error().raw_os_error() != Some(libc::EINVAL) => false,
        // Before Linux 5.14, we can only learn cheaply whether it is mapped.
        _ if libc::madvise(start, 0, libc::MADV_POPULATE_READ) != 0 => libc::msync(start, length, libc::MS_ASYNC) == 0,
        // It is a guard page, or a device's memory.
        _ => is_listed_as_readable(address, end),
    };
    is_there.then(|| from_raw_parts(address as *const u8, bytes))
}

fn is_listed_as_readable(start: u64, end: u64) -> bool {
    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let readable_range = |line: &str| {
        let (from, to) = line.split_once(' ').filter(|(_, rights)| rights.starts_with('r'))?.0.split_once('-')?;
        Some(u64::from_str_radix(from, 16).ok()?..u64::from_str_radix(to, 16).ok()?)
    };
    let extend = |reached, range: std::ops::Range<u64>| if range.contains(&reached) { range.end } else { reached };
    String::from_utf8_lossy(&maps).lines().filter_map(readable_range).fold(start, extend) >= end
}

/// Up to its first zero byte, and no further than a length that is not negative.
unsafe fn text<'a>(address: u64, length: Option<i32>) -> &'a [u8] {
    let most = length.and_then(|length| usize::try_from(length).ok()).unwrap_or(MAX_POINTER_BYTES);
    if address < LOWEST_ADDRESS {
        &[]
    } else {
        from_raw_parts(address as *const u8, libc::strnlen(address as *const _, most))
    }
}

/// Each with its zero byte. Nothing if one is missing, which the driver refuses.
unsafe fn texts(call: Words, address: u64, count: usize) -> Option<Vec<u8>> {
    let (lengths, mut all) = (call.named("length").filter(|&lengths| lengths != 0), Vec::new());
    for (index, &start) in readable(address, count * size_of::<u64>())?.as_chunks().0.iter().enumerate() {
        let length = lengths.map(|lengths| (lengths as *const i32).add(index).read_unaligned());
        all.extend_from_slice(text(readable(u64::from_le_bytes(start), 1)?.as_ptr() as u64, length));
        all.push(0);
    }
    Some(all)
}

/// Each list's offset from the first, and then the lists, where they are in the program's memory.
unsafe fn index_lists(driver: &Driver, call: Words, pointers: &[u8]) -> Vec<u8> {
    if pointers::is_offset(driver, Length::IndexLists) {
        return pointers.into();
    }
    let (mut offsets, mut lists, counts) = (Vec::new(), Vec::new(), call.named("count").unwrap_or(0) as *const i32);
    for (index, &pointer) in pointers.as_chunks().0.iter().enumerate() {
        let count = counts.as_ref().map_or(0, |_| counts.add(index).read_unaligned().max(0)) as usize;
        offsets.extend((lists.len() as u64).to_le_bytes());
        lists.extend(
            readable(u64::from_le_bytes(pointer), count * type_bytes(call.unsigned("type"))).unwrap_or_default(),
        );
    }
    [offsets, lists].concat()
}

enum Held<'a> {
    Bytes(Cow<'a, [u8]>),
    Other(Value<'static>),
    TooLarge,
}

unsafe fn held<'a>(driver: &Driver, call: Words, place: usize, length: Length) -> Held<'a> {
    let address = call.words[place];
    let is_offset = || pointers::is_offset(driver, length);
    let bytes = match length {
        // It lets a program that is later loaded from this binary show its source.
        Length::Omitted if call.command.original() == Command::GetProgramBinary && place == 4 => {
            let written = (call.words[2] as *const i32)
                .as_ref()
                .map_or(call.words[1], |&written| call.words[1].min(written as u64));
            return readable(address, written as usize)
                .map_or(Held::Other(Value::Omitted), |bytes| Held::Bytes(bytes.into()));
        }
        Length::Omitted | Length::Retained => return Held::Other(Value::Omitted),
        Length::Packed | Length::QueryResult => {
            return Held::Other(if is_offset() { Value::Word(address) } else { Value::Omitted });
        }
        Length::Null => return Held::Other(Value::Word(0)),
        _ if address < LOWEST_ADDRESS || length == Length::Vertices || length != Length::IndexLists && is_offset() => {
            return Held::Other(Value::Word(address));
        }
        Length::Text(stated) => {
            // A marker's length of zero means that it has a terminator.
            let stated = stated.map(|place| call.words[place] as i32).filter(|&stated| {
                stated != 0 || !call.command.name().ends_with("EXT") && call.command != Command::StringMarkerGREMEDY
            });
            [text(address, stated), &[0]].concat().into()
        }
        Length::Texts(count) => match texts(call, address, (call.words[count] as i32).max(0) as usize) {
            Some(texts) => texts.into(),
            None => return Held::Other(Value::Word(address)),
        },
        _ => {
            let rows = pointers::rows(driver, call, place);
            let found = if rows.end() <= TRUSTED_BYTES {
                Some(from_raw_parts(address as *const u8, rows.end()))
            } else {
                readable(address, rows.end())
            };
            match found {
                None => return Held::Other(Value::Word(address)),
                Some(bytes) if bytes.len() > MAX_POINTER_BYTES => return Held::TooLarge,
                Some(bytes) if length == Length::IndexLists => index_lists(driver, call, bytes).into(),
                Some(bytes) if length != Length::Image || rows.is_dense() => bytes.into(),
                // What lies between the rows is none of our business, and zeros take no room.
                Some(bytes) => {
                    let mut kept = vec![0; bytes.len()];
                    rows.spans().for_each(|span| kept[span.clone()].copy_from_slice(&bytes[span]));
                    kept.into()
                }
            }
        }
    };
    Held::Bytes(bytes)
}

impl Context {
    #[inline]
    pub unsafe fn encode(&mut self, route: &Route, call: &mut Passing) {
        self.describe(call.command);
        let result = route.definition.returns.as_ref().map(|of| (of, call.pass()));
        let (call, mut is_whole) = (call.view(), true);
        wire::put_prefixed(&mut self.log, |out| {
            wire::put(out, call.command as u64);
            for (place, (parameter, &word)) in route.definition.parameters.iter().zip(call.words).enumerate() {
                match parameter.length {
                    None => put_word(out, &parameter.element, word),
                    Some(Length::Indices | Length::Vertices) if word < LOWEST_ADDRESS => {
                        Value::Word(word).put(out, parameter)
                    }
                    Some(Length::Count(count, times))
                        if word >= LOWEST_ADDRESS && call.words[count] <= FEW && u64::from(times) <= FEW =>
                    {
                        let bytes = call.words[count] as usize * times as usize * parameter.element.bytes();
                        Value::Bytes(from_raw_parts(word as *const u8, bytes)).put(out, parameter);
                    }
                    Some(Length::Constant(count)) if word >= LOWEST_ADDRESS => {
                        Value::Bytes(from_raw_parts(word as *const u8, count as usize * parameter.element.bytes()))
                            .put(out, parameter);
                    }
                    Some(length) => {
                        is_whole &= put_pointer(out, parameter, word, held(&self.driver, call, place, length))
                    }
                }
            }
            result.inspect(|&(of, word)| put_word(out, of, word));
        });
        if !is_whole {
            session::unrecorded(self.session, format!("a call of {} with more than 1,000 MiB", call.command.name()));
        }
    }
}

fn put_pointer(out: &mut Vec<u8>, parameter: &Parameter, address: u64, held: Held) -> bool {
    match &held {
        Held::Bytes(bytes) => Value::Bytes(bytes),
        Held::Other(value) => *value,
        Held::TooLarge => Value::Word(address),
    }
    .put(out, parameter);
    !matches!(held, Held::TooLarge)
}
