//! Unpacks a file by what its first bytes say it is.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::sync::mpsc;
use std::{io, thread};

use encoding_rs_io::DecodeReaderBytesBuilder;
use zip::ZipArchive;

/// The members of a zip archive that are read.
const CHESS_ENDINGS: [&str; 6] = [".pgn", ".epd", ".fen", ".csv", ".tsv", ".jsonl"];

/// The first bytes, which tell a file's kind.
fn magic(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut magic = Vec::new();
    source.take(4).read_to_end(&mut magic)?;
    Ok(magic)
}

/// Whether this is Parquet, in a file that can be read from its end.
pub(crate) fn is_parquet(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let magic = File::open(path).and_then(|mut file| magic(&mut file));
    magic.is_ok_and(|magic| magic == b"PAR1")
}

pub(super) fn unpacked(mut source: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let magic = magic(&mut source)?;
    let source = io::Cursor::new(magic.clone()).chain(source);
    match magic[..] {
        [0x1f, 0x8b, ..] => Ok(Box::new(flate2::read::MultiGzDecoder::new(source))),
        [b'B', b'Z', b'h', b'1'..=b'9'] => Ok(Box::new(bzip2::read::MultiBzDecoder::new(source))),
        // Lichess's files begin with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Ok(Box::new(zstd::Decoder::new(source)?)),
        [b'P', b'K', 3, 4] => Ok(Box::new(ZipMembers::of(source)?)),
        [0xfd, b'7', b'z', b'X'] | [b'7', b'z', 0xbc, 0xaf] | [b'R', b'a', b'r', b'!'] => Err(io::Error::other(
            "xz, 7z and rar are not read; unpack it, or pack it as zst, gz, bz2 or zip",
        )),
        [b'P', b'A', b'R', b'1'] => Err(io::Error::other(
            "this is Parquet, which is read only for positions, and only from a named file",
        )),
        _ => Ok(Box::new(source)),
    }
}

/// Drops the mark, and turns UTF-16 that has one into UTF-8.
pub(super) fn without_byte_order_mark(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

/// Says in plain words what an unpacker's own error means.
pub(super) fn cut_short(error: io::Error) -> io::Error {
    if error.raw_os_error().is_some() || error.kind() == io::ErrorKind::NotFound {
        error
    } else {
        io::Error::other(format!("the file is cut short or damaged ({error})"))
    }
}

/// The chess files in a zip archive, one after another. A member borrows its archive, so a thread unpacks them.
struct ZipMembers {
    pipe: io::PipeReader,
    failure: mpsc::Receiver<io::Error>,
}

impl ZipMembers {
    fn of(mut source: impl Read) -> io::Result<ZipMembers> {
        // An archive's directory is at its end, and a pipe cannot seek.
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut source, &mut copy)?;
        copy.rewind()?;
        let archive = ZipArchive::new(copy).map_err(|error| cut_short(error.into()))?;

        let (pipe, writer) = io::pipe()?;
        let (report, failure) = mpsc::channel();
        thread::spawn(move || {
            if let Err(error) = copy_members(archive, writer) {
                // The reader may have stopped listening.
                let _ = report.send(error);
            }
        });
        Ok(ZipMembers { pipe, failure })
    }
}

fn copy_members(mut archive: ZipArchive<File>, mut writer: io::PipeWriter) -> io::Result<()> {
    let mut found_one = false;
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let name = member.name()?.to_lowercase();
        let is_chess = CHESS_ENDINGS.iter().any(|ending| name.ends_with(ending));
        if is_chess && !name.starts_with("__macosx") {
            io::copy(&mut without_byte_order_mark(member), &mut writer)?;
            writer.write_all(b"\n\n")?;
            found_one = true;
        }
    }

    if !found_one {
        let message = "the archive holds no PGN, EPD, FEN or CSV file; save a spreadsheet as CSV";
        return Err(io::Error::new(io::ErrorKind::NotFound, message));
    }
    Ok(())
}

impl Read for ZipMembers {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.pipe.read(buffer)?;
        let has_ended = read == 0 && !buffer.is_empty();
        if has_ended && let Ok(error) = self.failure.recv() {
            return Err(error);
        }
        Ok(read)
    }
}
