//! A Parquet file as the CSV that it stands for, a slice at a time.

use std::fs::File;
use std::io;
use std::io::{Cursor, Read};
use std::path::Path;

use polars::prelude::{CsvWriter, ParquetReader, PolarsResult, SerReader, SerWriter};

use crate::system::input::PARQUET;

const ROWS: usize = 1 << 18;

pub(super) struct AsCsv {
    file: File,
    rows_read: usize,
    text: Cursor<Vec<u8>>,
}

impl AsCsv {
    /// `None` unless this is a Parquet file.
    pub fn open(path: &Path) -> Option<AsCsv> {
        let mut file = path.is_file().then(|| File::open(path))?.ok()?;
        let mut magic = [0; 4];
        file.read_exact(&mut magic).ok()?;
        (magic == PARQUET).then(|| AsCsv {
            file,
            rows_read: 0,
            text: Cursor::default(),
        })
    }

    fn refill(&mut self) -> PolarsResult<()> {
        let mut reader = ParquetReader::new(self.file.try_clone()?);
        let mut text = Vec::new();
        if self.rows_read < reader.num_rows()? {
            let mut frame = reader.with_slice(Some((self.rows_read, ROWS))).finish()?;
            CsvWriter::new(&mut text)
                .include_header(self.rows_read == 0)
                .finish(&mut frame)?;
            self.rows_read += ROWS;
        }
        self.text = Cursor::new(text);
        Ok(())
    }
}

impl Read for AsCsv {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.refill().map_err(io::Error::other)?;
        }
        self.text.read(buffer)
    }
}
