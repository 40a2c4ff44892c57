//! From a file's bytes to text that is safe to parse.

const MAX_BYTES: usize = 1024 * 1024;
const MAX_DEPTH: usize = 64;

/// The error holds a line, where there is one.
pub(super) fn decode(bytes: &[u8]) -> Result<String, (Option<usize>, String)> {
    if bytes.len() > MAX_BYTES {
        return Err((None, "it is larger than 1 MiB. Split it into several files".into()));
    }
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    if is_garbled {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let problem = "it is not UTF-8 or UTF-16 text. Save it as UTF-8";
        return Err((Some(before.split('\n').count()), problem.into()));
    }
    match too_deep(&text) {
        Some(line) => Err((Some(line), format!("brackets nest more than {MAX_DEPTH} deep"))),
        None => Ok(text.into_owned()),
    }
}

/// For a file that was refused: a line that pasting has spoilt, which a parser names badly or not
/// at all. `refused` is the line that the parser gave. Nothing of the text is quoted.
pub(super) fn paste_error(text: &str, refused: Option<usize>) -> Option<String> {
    text.lines().zip(1..).find_map(|(line, number)| {
        let indent = &line[..line.len() - line.trim_start().len()];
        let fix = if line.starts_with("```") {
            "is a Markdown fence. Remove it"
        } else if indent.contains('\u{a0}') || line.contains(":\u{a0}") {
            "has a no-break space, as text from a web page can. Type a plain space there"
        } else if indent.contains('\t') && refused == Some(number) && !text.starts_with('{') {
            "is indented with a tab. Use spaces"
        } else {
            return None;
        };
        Some(format!("Line {number} {fix}"))
    })
}

/// The YAML scanner's time grows with the square of the depth, so this is checked before it runs.
fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let deep = text.lines().position(|line| {
        !line.trim_start().starts_with('#')
            && line.bytes().any(|byte| {
                match byte {
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                depth > MAX_DEPTH
            })
    });
    deep.map(|index| index + 1)
}
