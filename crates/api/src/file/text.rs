//! From a file's bytes to text that is safe to parse.

const MAX_BYTES: usize = 1024 * 1024;
const MAX_DEPTH: usize = 64;

/// The error holds a line, where there is one.
pub(super) fn decode(bytes: &[u8]) -> Result<String, (Option<usize>, String)> {
    if bytes.len() > MAX_BYTES {
        return Err((None, "it is larger than 1 MiB. Split it into several files".into()));
    }
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).ok(),
    };
    let text = text.ok_or((None, "it is not UTF-8 or UTF-16 text. Save it as UTF-8".into()))?;
    // Files that were joined with `cat` have a byte order mark before each part.
    let text = text.replace('\u{feff}', "");
    match too_deep(&text) {
        Some(line) => Err((Some(line), format!("brackets nest more than {MAX_DEPTH} deep"))),
        None => Ok(text),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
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
