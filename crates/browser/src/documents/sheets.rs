//! A workbook's sheets as tables.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Reader, SheetType, SheetVisible, open_workbook_auto_from_rs};

use super::{Parsed, table};

pub fn text_of(file: &Path) -> Parsed {
    let bytes = std::fs::read(file)?;
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(&bytes[..]))?;
    let mut text = String::new();
    for sheet in
        workbook.sheets_metadata().to_vec().iter().filter(|it| it.typ == SheetType::WorkSheet)
    {
        let cells = workbook.worksheet_range(&sheet.name)?;
        let filled = cells.rows().filter(|row| row.iter().any(|cell| *cell != Data::Empty));
        let hidden = if sheet.visible == SheetVisible::Visible { "" } else { " (hidden)" };
        let rows = table(filled.map(|row| row.iter().map(shown).collect()));
        text += &format!("## {}{hidden}\n\n{rows}\n", sheet.name);
    }
    Ok(text)
}

fn shown(cell: &Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds.abs() / 60 % 60, seconds.abs() % 60)
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let text = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            text.trim_end_matches(" 00:00:00").to_owned()
        }
        // A spreadsheet shows 15 digits, which hides the error of binary fractions.
        Data::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        other => other.to_string(),
    }
}
