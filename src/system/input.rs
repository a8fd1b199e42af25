//! Users' files as lines of UTF-8: unpacked, without a byte-order mark, whatever ends their lines. Nothing else decodes.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::sync::mpsc;
use std::{io, thread};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};

pub(crate) const PARQUET: [u8; 4] = *b"PAR1";
const BUFFER: usize = 1 << 18;

#[derive(PartialEq, Eq)]
pub enum Reached {
    Whole,
    /// Longer than the caller allows, and skipped.
    TooLong,
    End,
}

pub struct Lines {
    pub name: String,
    /// Of the line last read, from 1.
    pub number: u64,
    reader: Box<dyn BufRead + Send>,
    after_carriage_return: bool,
    /// Of the lines that are not UTF-8.
    code_page: Option<&'static Encoding>,
}

impl Lines {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Lines> {
        if path == Path::new("-") {
            return Lines::new("standard input", io::stdin());
        }
        Lines::new(
            &path.display().to_string(),
            File::open(path).map_err(|error| Error::io(path, error))?,
        )
    }

    pub fn new(name: &str, source: impl Read + Send + 'static) -> Result<Lines> {
        let bytes = unpacked(source).map_err(|error| Error::io(name, error))?;
        let text = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Ok(Lines {
            name: name.into(),
            number: 0,
            reader: Box::new(BufReader::with_capacity(BUFFER, text)),
            after_carriage_return: false,
            code_page: None,
        })
    }

    /// Appends the next line, without its ending, unless that is more than `most` bytes.
    pub fn append_to(&mut self, out: &mut Vec<u8>, most: usize) -> Result<Reached> {
        let start = out.len();
        let mut length = 0;
        loop {
            let available = self
                .reader
                .fill_buf()
                .map_err(|error| Error::io(format!("{}:{}", self.name, self.number + 1), cut_short(error)))?;
            if std::mem::take(&mut self.after_carriage_return) && available.first() == Some(&b'\n') {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', available);
            let text = &available[..end.unwrap_or(available.len())];
            length += text.len();
            if length <= most {
                out.extend_from_slice(text);
            }
            self.after_carriage_return = end.is_some_and(|end| available[end] == b'\r');
            let used = text.len() + usize::from(end.is_some());
            self.reader.consume(used);
            if used == 0 && length == 0 {
                return Ok(Reached::End);
            } else if used == 0 || end.is_some() {
                break;
            }
        }
        self.number += 1;
        if length > most {
            out.truncate(start);
            return Ok(Reached::TooLong);
        }
        if str::from_utf8(&out[start..]).is_err() {
            let line = out.split_off(start);
            let code_page = self.code_page.get_or_insert_with(|| {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(
                    &[&line, &b"\n"[..], self.reader.fill_buf().unwrap_or_default()].concat(),
                    false,
                );
                detector.guess(None, Utf8Detection::Deny)
            });
            out.extend_from_slice(code_page.decode_without_bom_handling(&line).0.as_bytes());
        }
        Ok(Reached::Whole)
    }

    /// The next line as text. `None` at the end, and an error for one of more than `most` bytes.
    pub fn next_text(&mut self, most: usize) -> Result<Option<Result<String>>> {
        let mut bytes = Vec::new();
        Ok(match self.append_to(&mut bytes, most)? {
            Reached::Whole => Some(Ok(String::from_utf8_lossy(&bytes)
                .trim_start_matches('\u{feff}')
                .trim_end_matches(['\0', '\x1a'])
                .into())),
            Reached::TooLong => Some(Err(Error::Invalid(format!(
                "the line is longer than the limit of {} MB",
                most >> 20
            )))),
            Reached::End => None,
        })
    }
}

/// Says in plain words what an unpacker's own error means.
fn cut_short(error: io::Error) -> io::Error {
    if error.raw_os_error().is_some() || error.kind() == io::ErrorKind::NotFound {
        error
    } else {
        io::Error::other(format!("the file is cut short or damaged ({error})"))
    }
}

fn unpacked(mut source: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let mut magic = Vec::new();
    source.by_ref().take(4).read_to_end(&mut magic)?;
    let mut source = io::Cursor::new(magic.clone()).chain(source);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(source)),
        [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2::read::MultiBzDecoder::new(source)),
        // Lichess's files begin with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Box::new(zstd::Decoder::new(source)?),
        [b'P', b'K', 3, 4] => {
            // An archive's directory is at its end, and a pipe cannot seek.
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut source, &mut copy)?;
            copy.rewind()?;
            Box::new(Members::of(
                zip::ZipArchive::new(copy).map_err(|error| cut_short(error.into()))?,
            )?)
        }
        [0xfd, b'7', b'z', b'X'] | [b'7', b'z', 0xbc, 0xaf] | [b'R', b'a', b'r', b'!'] => {
            return Err(io::Error::other(
                "xz, 7z and rar are not read; unpack it, or pack it as zst, gz, bz2 or zip",
            ));
        }
        _ if magic == PARQUET => {
            return Err(io::Error::other(
                "this is Parquet, which only `probe` reads, and only from a named file",
            ));
        }
        _ => Box::new(source),
    })
}

/// The chess files in a zip archive, one after another.
struct Members {
    pipe: io::PipeReader,
    failure: mpsc::Receiver<io::Error>,
}

impl Members {
    fn of(mut archive: zip::ZipArchive<File>) -> io::Result<Members> {
        let (pipe, mut writer) = io::pipe()?;
        let (report, failure) = mpsc::channel();
        thread::spawn(move || {
            let mut copy = || {
                let mut found = false;
                for index in 0..archive.len() {
                    let member = archive.by_index(index)?;
                    let name = member.name()?.to_lowercase();
                    if [".pgn", ".epd", ".fen", ".csv", ".tsv", ".jsonl"]
                        .iter()
                        .any(|end| name.ends_with(end))
                        && !name.starts_with("__macosx")
                    {
                        io::copy(
                            &mut DecodeReaderBytesBuilder::new()
                                .utf8_passthru(true)
                                .strip_bom(true)
                                .build(member)
                                .chain(&b"\n\n"[..]),
                            &mut writer,
                        )?;
                        found = true;
                    }
                }
                if found {
                    Ok(())
                } else {
                    Err(io::Error::new(
                        io::ErrorKind::NotFound,
                        "the archive holds no PGN, EPD, FEN or CSV file; save a spreadsheet as CSV",
                    ))
                }
            };
            // The reader may have stopped listening.
            let _ = copy().map_err(|error| report.send(error));
        });
        Ok(Members { pipe, failure })
    }
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.pipe.read(buffer)? {
            0 if !buffer.is_empty() => self.failure.recv().map_or(Ok(0), Err),
            read => Ok(read),
        }
    }
}
