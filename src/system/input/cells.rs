//! Cuts the rows of a spreadsheet into cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// Reads CSV a row at a time, so that a faulty row costs only itself.
pub(crate) struct CellReader {
    reader: Reader,
}

impl CellReader {
    pub fn new(delimiter: u8) -> CellReader {
        CellReader {
            reader: ReaderBuilder::new().delimiter(delimiter).build(),
        }
    }

    /// The cells of a row, without the spaces around them. `None` if it ends inside quotes.
    pub fn cells(&mut self, row: &str) -> Option<Vec<String>> {
        let mut cells = Vec::new();
        if row.is_empty() {
            return Some(cells);
        }

        let line = format!("{row}\n");
        let mut unread = line.as_bytes();
        let mut cell = vec![0; line.len()];
        self.reader.reset();
        loop {
            let (result, read, written) = self.reader.read_field(unread, &mut cell);
            let ReadFieldResult::Field { record_end } = result else {
                return None;
            };
            cells.push(String::from_utf8_lossy(&cell[..written]).trim().to_owned());
            if record_end {
                return Some(cells);
            }
            unread = &unread[read..];
        }
    }
}
