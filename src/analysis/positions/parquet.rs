//! A Parquet file as the CSV that it stands for, a row group at a time.

use std::fs::File;
use std::io;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use polars_arrow::array::{Array, get_display};
use polars_arrow::datatypes::Field;
use polars_buffer::Buffer;
use polars_parquet::read::{
    BasicDecompressor, PageReader, RowGroupMetadata, column_iter_to_arrays, infer_schema, read_metadata,
};

use crate::system::input::PARQUET;

pub(super) struct AsCsv {
    file: File,
    groups_read: usize,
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
            groups_read: 0,
            text: Cursor::default(),
        })
    }

    fn refill(&mut self) -> io::Result<()> {
        let metadata = read_metadata(&mut self.file).map_err(io::Error::other)?;
        let schema = infer_schema(&metadata).map_err(io::Error::other)?;
        let mut text = csv::Writer::from_writer(Vec::new());
        if let Some(group) = metadata.row_groups.get(self.groups_read) {
            if self.groups_read == 0 {
                text.write_record(schema.iter_names().map(|name| name.as_str()))?;
            }
            let columns = schema.iter_values().map(|field| self.cells(group, field));
            let columns = columns.collect::<io::Result<Vec<_>>>()?;
            for row in 0..group.num_rows() {
                text.write_record(columns.iter().map(|cells| &cells[row]))?;
            }
            self.groups_read += 1;
        }
        self.text = Cursor::new(text.into_inner().map_err(io::Error::other)?);
        Ok(())
    }

    fn cells(&mut self, group: &RowGroupMetadata, field: &Field) -> io::Result<Vec<String>> {
        let mut pages = Vec::new();
        let mut types = Vec::new();
        for chunk in group.columns_under_root_iter(&field.name).into_iter().flatten() {
            let range = chunk.byte_range();
            let mut bytes = Vec::new();
            self.file.seek(SeekFrom::Start(range.start))?;
            (&self.file).take(range.end - range.start).read_to_end(&mut bytes)?;
            let reader = PageReader::new(Cursor::new(Buffer::from(bytes)), chunk, Vec::new(), usize::MAX);
            pages.push(BasicDecompressor::new(reader, Vec::new()));
            types.push(&chunk.descriptor().descriptor.primitive_type);
        }
        let (arrays, _) = column_iter_to_arrays(pages, types, field.clone(), None).map_err(io::Error::other)?;
        let mut cells = Vec::new();
        for array in &arrays {
            let display = get_display::<String>(&**array as &dyn Array, "");
            for row in 0..array.len() {
                display(cells.push_mut(String::new()), row).map_err(io::Error::other)?;
            }
        }
        Ok(cells)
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
