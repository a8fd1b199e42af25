//! Arrow's values as text. Polars spells most of them; those that it spells wrongly, or as bytes, are done here.

use std::slice::IterMut;

use polars_arrow::array::{
    Array, BinaryViewArray, DictionaryArray, FixedSizeBinaryArray, FixedSizeListArray, ListArray, PrimitiveArray,
    StructArray, Utf8ViewArray, get_display,
};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::match_integer_type;
use polars_arrow::temporal_conversions::{parse_offset, timestamp_to_datetime};
use serde_json::Value;

use crate::analysis::positions::read::columns::nested_name;

/// The field's name; or for a struct, the names of all that it holds, such as `position.clock`.
pub(super) fn column_names(field: &Field) -> Vec<String> {
    let ArrowDataType::Struct(inner) = field.dtype.to_storage() else {
        return vec![field.name.to_string()];
    };
    let names = inner.iter().flat_map(column_names);
    names.map(|name| nested_name(&field.name, &name)).collect()
}

/// Adds an array's cells to the next of the `columns`; or a struct's, to as many as [`column_names`] gives it.
pub(super) fn add_cells(array: &dyn Array, columns: &mut IterMut<Vec<String>>) {
    if let Some(record) = downcast::<StructArray>(array) {
        for inner in record.values() {
            add_cells(inner.as_ref(), columns);
        }
    } else if let Some(cells) = columns.next() {
        for row in 0..array.len() {
            cells.push(text(array, row).trim().into());
        }
    }
}

fn downcast<T: 'static>(array: &dyn Array) -> Option<&T> {
    array.as_any().downcast_ref()
}

fn text(array: &dyn Array, row: usize) -> String {
    if array.is_null(row) {
        return String::new();
    }
    if let Some(text) = own_spelling(array, row) {
        return text;
    }
    let mut text = String::new();
    get_display(array, "")(&mut text, row).expect("writing to memory does not fail");
    text
}

fn own_spelling(array: &dyn Array, row: usize) -> Option<String> {
    match array.dtype().to_storage() {
        ArrowDataType::Utf8View => Some(downcast::<Utf8ViewArray>(array)?.value(row).into()),
        ArrowDataType::BinaryView => Some(binary(downcast::<BinaryViewArray>(array)?.value(row))),
        ArrowDataType::FixedSizeBinary(_) => Some(binary(downcast::<FixedSizeBinaryArray>(array)?.value(row))),
        ArrowDataType::Decimal(_, scale) => Some(decimal(downcast::<PrimitiveArray<i128>>(array)?.value(row), *scale)),
        ArrowDataType::Timestamp(unit, Some(_zone)) => {
            // Arrow keeps the time in UTC, whatever its zone.
            let time = downcast::<PrimitiveArray<i64>>(array)?.value(row);
            let utc = parse_offset("+00:00").ok()?;
            Some(timestamp_to_datetime(time, *unit, &utc).to_string())
        }
        ArrowDataType::Dictionary(key_type, ..) => match_integer_type!(key_type, |$T| {
            let dictionary = downcast::<DictionaryArray<$T>>(array)?;
            Some(text(dictionary.values().as_ref(), dictionary.key_value(row)))
        }),
        _ => Some(nested_json(array, row)?.to_string()),
    }
}

/// Some writers store text as bytes. Other bytes are given in hexadecimal.
fn binary(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) => text.into(),
        _ => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
    }
}

/// A whole number of units, with the point put in before the last `scale` digits.
fn decimal(units: i128, scale: usize) -> String {
    let sign = if units < 0 { "-" } else { "" };
    let mut digits = format!("{:0width$}", units.unsigned_abs(), width = scale + 1);
    if scale > 0 {
        digits.insert(digits.len() - scale, '.');
    }
    format!("{sign}{digits}")
}

/// A list, or a struct inside one, as JSON. `None` for any other type.
fn nested_json(array: &dyn Array, row: usize) -> Option<Value> {
    if let Some(record) = downcast::<StructArray>(array) {
        let fields = record.fields().iter().zip(record.values());
        let entries = fields.map(|(field, values)| (field.name.to_string(), json(values.as_ref(), row)));
        return Some(Value::Object(entries.collect()));
    }

    let items = match downcast::<ListArray<i64>>(array) {
        Some(lists) => lists.value(row),
        None => downcast::<FixedSizeListArray>(array)?.value(row),
    };
    Some((0..items.len()).map(|item| json(items.as_ref(), item)).collect())
}

fn json(array: &dyn Array, row: usize) -> Value {
    if array.is_null(row) {
        return Value::Null;
    }
    if let Some(nested) = nested_json(array, row) {
        return nested;
    }

    let text = text(array, row);
    let is_bare = array.dtype().is_numeric() || *array.dtype() == ArrowDataType::Boolean;
    match text.parse::<Value>() {
        // A number that JSON would round stays text.
        Ok(value) if is_bare && value.to_string().as_str() == text.as_str() => value,
        _ => Value::String(text),
    }
}
