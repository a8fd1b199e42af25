//! Users' files as lines of UTF-8: unpacked, without a byte-order mark, whatever ends their lines. Nothing else decodes.

mod cells;
mod unpack;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::{fmt, io, mem};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use self::unpack::{cut_short, unpacked, without_byte_order_mark};
use crate::error::{Error, Result};

pub(crate) use cells::CellReader;
pub(crate) use unpack::is_parquet;

const BUFFER_BYTES: usize = 1 << 18;

/// What came of reading a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reached {
    Whole,
    /// Longer than the caller allows, and skipped.
    TooLong,
    /// The end of the file.
    End,
}

/// A text file, read a line at a time.
pub struct Lines {
    /// What messages call the file.
    pub(crate) name: String,
    /// Of the line last read, from 1.
    pub(crate) number: u64,
    reader: BufReader<Box<dyn Read + Send>>,
    /// If so, a line feed that comes next ends no further line.
    after_carriage_return: bool,
    /// Of the lines that are not UTF-8. It is guessed at the first of them.
    code_page: Option<&'static Encoding>,
}

impl Lines {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Lines> {
        if path == Path::new("-") {
            return Lines::new("standard input", io::stdin());
        }
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        Lines::new(&path.display().to_string(), file)
    }

    /// Reads any stream. Messages call it `name`.
    pub fn new(name: &str, source: impl Read + Send + 'static) -> Result<Lines> {
        let bytes = unpacked(source).map_err(|error| Error::io(name, error))?;
        Ok(Lines {
            name: name.into(),
            number: 0,
            reader: buffered(without_byte_order_mark(bytes)),
            after_carriage_return: false,
            code_page: None,
        })
    }

    /// Up to `most` bytes of what comes next, with `\n` for every line ending. They are still to be read afterwards.
    pub(crate) fn peek(&mut self, most: u64) -> String {
        let mut reader = mem::replace(&mut self.reader, BufReader::with_capacity(0, Box::new(io::empty())));
        let mut start = Vec::new();
        let rest: Box<dyn Read + Send> = match reader.by_ref().take(most).read_to_end(&mut start) {
            Ok(_) => Box::new(reader),
            Err(error) => Box::new(Failure(Some(error))),
        };

        let text = String::from_utf8_lossy(&start)
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        self.reader = buffered(Cursor::new(start).chain(rest));
        text
    }

    /// The next line as text. `None` at the end, and an inner error for one of more than `most` bytes.
    pub(crate) fn next_text(&mut self, most: usize) -> Result<Option<Result<String>>> {
        let mut bytes = Vec::new();
        match self.append_to(&mut bytes, most)? {
            Reached::Whole => {
                // Files that were joined, or that come from DOS, have these marks inside them.
                let text = String::from_utf8_lossy(&bytes);
                let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\x1a']);
                Ok(Some(Ok(text.into())))
            }
            Reached::TooLong => {
                let message = format!("the line is longer than the limit of {} MB", most >> 20);
                Ok(Some(Err(Error::Invalid(message))))
            }
            Reached::End => Ok(None),
        }
    }

    /// Appends the next line, without its ending, unless that is more than `most` bytes.
    pub(crate) fn append_to(&mut self, out: &mut Vec<u8>, most: usize) -> Result<Reached> {
        let start = out.len();
        let mut length = 0;
        loop {
            let available = self.available()?;
            if available.is_empty() {
                if length == 0 {
                    return Ok(Reached::End);
                }
                break;
            }

            let line_end = memchr::memchr2(b'\n', b'\r', available);
            let taken = line_end.unwrap_or(available.len());
            length += taken;
            if length <= most {
                out.extend_from_slice(&available[..taken]);
            }

            if let Some(line_end) = line_end {
                self.after_carriage_return = available[line_end] == b'\r';
                self.reader.consume(taken + 1);
                break;
            }
            self.reader.consume(taken);
        }

        self.number += 1;
        if length > most {
            out.truncate(start);
            return Ok(Reached::TooLong);
        }
        if str::from_utf8(&out[start..]).is_err() {
            let line = out.split_off(start);
            out.extend_from_slice(self.decoded(line).as_bytes());
        }
        Ok(Reached::Whole)
    }

    /// The next byte, with `\n` for any line ending. This is for formats whose lines may be of any length.
    #[inline]
    pub(crate) fn next_byte(&mut self) -> Result<Option<u8>> {
        let Some(&byte) = self.available()?.first() else {
            return Ok(None);
        };
        self.reader.consume(1);
        if byte != b'\n' && byte != b'\r' {
            return Ok(Some(byte));
        }
        self.after_carriage_return = byte == b'\r';
        self.number += 1;
        Ok(Some(b'\n'))
    }

    /// Bytes of this file as text: UTF-8 if they are that, and otherwise in the file's code page.
    pub(crate) fn decoded(&mut self, bytes: Vec<u8>) -> String {
        let bytes = match String::from_utf8(bytes) {
            Ok(text) => return text,
            Err(error) => error.into_bytes(),
        };
        let code_page = self.code_page.get_or_insert_with(|| {
            let following = self.reader.fill_buf().unwrap_or_default();
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&[&bytes, &b"\n"[..], following].concat(), false);
            detector.guess(None, Utf8Detection::Deny)
        });
        let (text, _had_errors) = code_page.decode_without_bom_handling(&bytes);
        text.into_owned()
    }

    /// Some of the bytes that come next, past the second half of a CRLF. Empty only at the end.
    #[inline]
    fn available(&mut self) -> Result<&[u8]> {
        let failed = |error| Error::io(format!("{}:{}", self.name, self.number + 1), cut_short(error));
        if self.after_carriage_return {
            self.after_carriage_return = false;
            if self.reader.fill_buf().map_err(failed)?.starts_with(b"\n") {
                self.reader.consume(1);
            }
        }
        self.reader.fill_buf().map_err(failed)
    }
}

impl fmt::Debug for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Lines({}:{})", self.name, self.number)
    }
}

fn buffered(source: impl Read + Send + 'static) -> BufReader<Box<dyn Read + Send>> {
    BufReader::with_capacity(BUFFER_BYTES, Box::new(source))
}

/// Keeps an error that came up while peeking until the reader gets to its place.
struct Failure(Option<io::Error>);

impl Read for Failure {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        let Failure(error) = self;
        match error.take() {
            Some(error) => Err(error),
            None => Ok(0),
        }
    }
}
