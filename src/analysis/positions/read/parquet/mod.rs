//! The rows of a Parquet file, with every cell as text.
//!
//! Memory holds one row group as it is packed in the file, and a part of it decoded.

mod cells;
mod guard;

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::{io, mem};

use polars_arrow::datatypes::Field;
use polars_buffer::Buffer;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, Filter, PageReader, RowGroupMetadata, column_iter_to_arrays,
    infer_schema, read_metadata,
};

use self::cells::{add_cells, column_names};
use self::guard::guarded;
use super::columns::Columns;
use super::{Content, LOOKAHEAD, Row, Rows};
use crate::chess::fen::starts_with_position;
use crate::error::{Error, Result, invalid};

/// Rows that are decoded at a time.
const ROWS_AT_ONCE: usize = 1 << 15;

pub(super) struct ParquetRows {
    file: File,
    metadata: FileMetadata,
    /// The file's own columns. One that is a struct makes several of ours.
    fields: Vec<Field>,
    /// The row group that is being read, and the first of its rows that is not yet decoded.
    group: usize,
    row_in_group: usize,
    /// The rows of the groups before it.
    earlier_rows: u64,
    /// The group's bytes, by the range that they have in the file.
    chunks: Vec<Chunk>,
    decoded: VecDeque<Row>,
    /// The fields of which a fault has been reported.
    failed: BTreeSet<String>,
    faults: Vec<Error>,
}

/// One column of one row group, as it is packed.
struct Chunk {
    range: Range<u64>,
    bytes: Buffer<u8>,
}

impl ParquetRows {
    pub fn open(path: &Path) -> Result<ParquetRows> {
        let opened = guarded(|| {
            let mut file = File::open(path)?;
            let metadata = read_metadata(&mut file).map_err(io::Error::other)?;
            let schema = infer_schema(&metadata).map_err(io::Error::other)?;
            Ok(ParquetRows {
                file,
                metadata,
                fields: schema.iter_values().cloned().collect(),
                group: 0,
                row_in_group: 0,
                earlier_rows: 0,
                chunks: Vec::new(),
                decoded: VecDeque::new(),
                failed: BTreeSet::new(),
                faults: Vec::new(),
            })
        });
        match opened {
            Ok(rows) => Ok(rows),
            Err(error) => invalid!("this Parquet file is cut short, damaged or of a kind that is not read ({error})"),
        }
    }

    pub fn columns(&mut self, chosen_column: Option<&str>) -> Result<Columns> {
        self.decode_more();
        let names: Vec<String> = self.fields.iter().flat_map(column_names).collect();

        let has_position = |row: &Row, column: usize| match &row.content {
            Content::Cells(cells) => starts_with_position(&cells[column]),
            _ => false,
        };
        let first_rows = || self.decoded.iter().take(LOOKAHEAD);
        let with_positions: Vec<usize> = (0..names.len())
            .filter(|&column| first_rows().any(|row| has_position(row, column)))
            .collect();

        match Columns::new(names, &with_positions, chosen_column) {
            // The positions may well be in the column that could not be read.
            Err(_) if with_positions.is_empty() && !self.faults.is_empty() => Err(self.faults.remove(0)),
            columns => columns,
        }
    }

    /// Decodes rows, unless some are waiting or the file has ended.
    fn decode_more(&mut self) {
        while self.decoded.is_empty()
            && let Some(group) = self.metadata.row_groups.get(self.group)
        {
            let height = group.num_rows();
            let rows = self.row_in_group..height.min(self.row_in_group + ROWS_AT_ONCE);
            if !rows.is_empty() {
                self.decode(rows.clone());
            }

            self.row_in_group = rows.end;
            if rows.end == height || self.decoded.is_empty() {
                self.group += 1;
                self.row_in_group = 0;
                self.earlier_rows = self.earlier_rows.saturating_add(height as u64);
                self.chunks.clear();
            }
        }
    }

    /// Decodes some rows of the current group. It gives none if not one column can be read.
    fn decode(&mut self, rows: Range<usize>) {
        let group = &self.metadata.row_groups[self.group];
        let first_number = self.earlier_rows.saturating_add(rows.start as u64 + 1);
        let mut columns = Vec::new();
        let mut has_read_any = false;
        for field in &self.fields {
            match guarded(|| read_field(&self.file, &mut self.chunks, group, field, rows.clone())) {
                Ok(mut cells) => {
                    columns.append(&mut cells);
                    has_read_any = true;
                }
                Err(error) => {
                    let width = column_names(field).len();
                    columns.resize(columns.len() + width, vec![String::new(); rows.len()]);
                    if self.failed.insert(field.name.to_string()) {
                        let message = format!(
                            "the column `{}` cannot be read, and is left empty ({error})",
                            field.name
                        );
                        self.faults.push(Error::Invalid(message));
                    }
                }
            }
        }
        if !has_read_any {
            return;
        }

        for row in 0..rows.len() {
            let cells = columns.iter_mut().map(|cells| mem::take(&mut cells[row])).collect();
            self.decoded.push_back(Row {
                number: first_number.saturating_add(row as u64),
                content: Content::Cells(cells),
            });
        }
    }
}

impl Rows for ParquetRows {
    fn next_row(&mut self) -> Option<Row> {
        self.decode_more();
        self.decoded.pop_front()
    }

    fn take_faults(&mut self) -> Vec<Error> {
        mem::take(&mut self.faults)
    }
}

/// The cells of some rows, for each of the columns that a field makes.
fn read_field(
    file: &File,
    chunks: &mut Vec<Chunk>,
    group: &RowGroupMetadata,
    field: &Field,
    rows: Range<usize>,
) -> io::Result<Vec<Vec<String>>> {
    let mut pages = Vec::new();
    let mut types = Vec::new();
    for chunk in group.columns_under_root_iter(&field.name).into_iter().flatten() {
        let bytes = Cursor::new(bytes_of(chunk, file, chunks)?);
        let reader = PageReader::new(bytes, chunk, Vec::new(), usize::MAX);
        pages.push(BasicDecompressor::new(reader, Vec::new()));
        types.push(&chunk.descriptor().descriptor.primitive_type);
    }

    let height = rows.len();
    let (arrays, _mask) =
        column_iter_to_arrays(pages, types, field.clone(), Some(Filter::Range(rows))).map_err(io::Error::other)?;
    let mut columns = vec![Vec::new(); column_names(field).len()];
    for array in &arrays {
        add_cells(array.as_ref(), &mut columns.iter_mut());
    }

    if columns.iter().any(|cells| cells.len() != height) {
        return Err(io::Error::other("it has another number of rows than the file"));
    }
    Ok(columns)
}

/// Reads a chunk from the file, unless it is among those that were `read` before.
fn bytes_of(chunk: &ColumnChunkMetadata, mut file: &File, read: &mut Vec<Chunk>) -> io::Result<Buffer<u8>> {
    let range = chunk.byte_range();
    if let Some(known) = read.iter().find(|known| known.range == range) {
        return Ok(known.bytes.clone());
    }

    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(range.start))?;
    file.take(range.end - range.start).read_to_end(&mut bytes)?;
    let bytes = Buffer::from(bytes);
    read.push(Chunk {
        range,
        bytes: bytes.clone(),
    });
    Ok(bytes)
}
