//! The body of a memory write: runs of bytes, each placed by its distance from the end of the one before.

#[derive(Default)]
pub struct RunWriter {
    bytes: Vec<u8>,
    end: u64,
}

impl RunWriter {
    pub fn with_capacity(bytes: usize) -> Self {
        RunWriter { bytes: Vec::with_capacity(bytes), end: 0 }
    }

    /// Runs must come in rising order.
    #[inline]
    pub fn push(&mut self, offset: u64, data: &[u8]) {
        self.put(offset - self.end);
        self.put(data.len() as u64);
        self.bytes.extend_from_slice(data);
        self.end = offset + data.len() as u64;
    }

    /// Pushes all of another's runs, moved on by `shift`.
    pub fn append(&mut self, other: &RunWriter, shift: u64) {
        if let Ok((first, rest)) = postcard::take_from_bytes::<u64>(&other.bytes) {
            self.put(first + shift - self.end);
            self.bytes.extend_from_slice(rest);
            self.end = other.end + shift;
        }
    }

    #[inline]
    fn put(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.end = 0;
    }
}

/// Each run's offset and bytes, or `None` where the body is malformed.
pub fn read(mut body: &[u8]) -> impl Iterator<Item = Option<(u64, &[u8])>> {
    let mut end = 0u64;
    std::iter::from_fn(move || {
        let rest = std::mem::take(&mut body);
        (!rest.is_empty()).then(|| {
            let ((gap, length), rest) = postcard::take_from_bytes::<(u64, u64)>(rest).ok()?;
            let (data, rest) = rest.split_at_checked(length as usize)?;
            let offset = end.checked_add(gap)?;
            (end, body) = (offset.checked_add(length)?, rest);
            Some((offset, data))
        })
    })
}
