//! A section of a file: a count, the length of each record, and the records.

/// Some bytes are not a code that the writer could have made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Damaged;

/// Builds a section at the end of a buffer.
pub(super) struct Records<'a> {
    pub out: &'a mut Vec<u8>,
    /// Where the next length goes, and where its record begins.
    length_at: usize,
    start: usize,
}

impl<'a> Records<'a> {
    pub fn new(out: &'a mut Vec<u8>, count: usize) -> Records<'a> {
        out.extend_from_slice(&(count as u16).to_le_bytes());
        let length_at = out.len();
        out.resize(length_at + 2 * count, 0);
        Records {
            start: out.len(),
            out,
            length_at,
        }
    }

    /// Ends a record with what has been written to `out`.
    #[inline(always)]
    pub fn end_record(&mut self) {
        let length = u16::try_from(self.out.len() - self.start).expect("no code is that long");
        self.out[self.length_at..self.length_at + 2].copy_from_slice(&length.to_le_bytes());
        self.length_at += 2;
        self.start = self.out.len();
    }
}

/// The record of this number, and all that follows it in the file.
#[inline(always)]
pub(super) fn record(section: &[u8], number: usize) -> Result<&[u8], Damaged> {
    let (count, rest) = section.split_first_chunk().ok_or(Damaged)?;
    let count = usize::from(u16::from_le_bytes(*count));
    let (lengths, records) = rest.split_at_checked(2 * count).ok_or(Damaged)?;
    if number >= count {
        return Err(Damaged);
    }
    let mut start = 0u32;
    for length in &lengths.as_chunks().0[..number] {
        start += u32::from(u16::from_le_bytes(*length));
    }
    records.get(start as usize..).ok_or(Damaged)
}
