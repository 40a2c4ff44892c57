//! A text file, by the encoding that it or its server declares. None is guessed.

use cloche_protocol::{Code, Failure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::text::quote;

/// Of a `Content-Type`, or of the start of a `data:` address.
pub fn charset_of(media_type: &str) -> Option<&'static Encoding> {
    let media_type = media_type.parse::<mime::Mime>().ok()?;
    Encoding::for_label(media_type.get_param(mime::CHARSET)?.as_str().as_bytes())
}

/// `asked` counts only where it could be right, so that no misreading can disguise text that must be hidden.
pub fn plain_text(
    bytes: &[u8],
    declared: Option<&'static Encoding>,
    asked: Option<&str>,
) -> Result<String, Failure> {
    let named = |label: &str| {
        let problem = format!(
            "{} is no encoding. Give one such as windows-1252 or shift_jis.",
            quote(label, 40)
        );
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Failure::invalid(problem))
    };
    let has_zeros = bytes.contains(&0);
    let could_be = |it: &&Encoding| [UTF_16LE, UTF_16BE].contains(it) == has_zeros;
    let encoding = asked.map(named).transpose()?.filter(could_be).or(declared.filter(could_be));
    let (text, used, is_garbled) = encoding.unwrap_or(UTF_8).decode(bytes);
    let problem = match (text.contains('\0'), is_garbled) {
        (false, false) => return Ok(text.into_owned()),
        (true, _) => {
            "it is neither text nor a PDF, DOCX or XLSX file. Fetch it by its link".to_owned()
        }
        (false, true) => format!(
            "it is not {} text, and declares no other encoding. Give encoding, such as windows-1252 or shift_jis",
            used.name()
        ),
    };
    Err(Failure::new(Code::NotActionable, format!("the file cannot be read: {problem}.")))
}
