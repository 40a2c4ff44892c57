//! Searching a text as it is written, and as it reads once its escapes are undone.

use std::ops::Range;

/// An address within JSON, say, or one that is percent-encoded twice.
const MAX_LAYERS: usize = 2;

type Search<'a> = &'a dyn Fn(&str) -> Vec<Range<usize>>;
/// Reads the escape that a text starts with: its character, and its length in bytes.
type Unescape = fn(&str) -> Option<(char, usize)>;

const SCHEMES: [(char, Unescape); 3] = [('%', percent), ('\\', backslash), ('&', entity)];

/// What `search` finds under percent, backslash and HTML escapes, as ranges of `text` that are in
/// order and apart.
pub fn find_through_escapes(text: &str, search: Search) -> Vec<Range<usize>> {
    let mut found = find_in_layers(text, search, MAX_LAYERS);
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    found
}

fn find_in_layers(text: &str, search: Search, layers: usize) -> Vec<Range<usize>> {
    let whole_characters = |range: Range<usize>| {
        text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)
    };
    let ranges = search(text).into_iter().filter(|range| !range.is_empty());
    let mut found: Vec<_> = ranges.map(whole_characters).collect();
    for view in SCHEMES.iter().filter(|_| layers > 0).filter_map(|scheme| View::of(text, *scheme)) {
        let inner = find_in_layers(&view.text, search, layers - 1);
        found.extend(inner.iter().map(|range| view.source(range.start)..view.source(range.end)));
    }
    found
}

/// A text with one kind of escape undone.
struct View {
    text: String,
    /// Where each escape ends: here, and in the source.
    ends: Vec<(usize, usize)>,
}

impl View {
    fn of(source: &str, (opener, unescape): (char, Unescape)) -> Option<Self> {
        let (mut view, mut done) = (Self { text: String::new(), ends: Vec::new() }, 0);
        for (at, _) in source.match_indices(opener) {
            let Some((character, length)) = unescape(&source[at..]).filter(|_| at >= done) else {
                continue;
            };
            view.text.push_str(&source[done..at]);
            view.text.push(character);
            done = at + length;
            view.ends.push((view.text.len(), done));
        }
        (done > 0).then(|| Self { text: view.text + &source[done..], ends: view.ends })
    }

    fn source(&self, offset: usize) -> usize {
        let before = &self.ends[..self.ends.partition_point(|(end, _)| *end <= offset)];
        before.last().map_or(offset, |(end, source_end)| source_end + offset - end)
    }
}

fn hex(text: &str, digits: Range<usize>) -> Option<u32> {
    let digits = text.get(digits).filter(|digits| !digits.starts_with('+'))?;
    u32::from_str_radix(digits, 16).ok()
}

fn percent(text: &str) -> Option<(char, usize)> {
    let byte = |index: usize| {
        let escape = text.get(3 * index..)?.strip_prefix('%')?;
        u8::try_from(hex(escape, 0..2)?).ok()
    };
    let first = byte(0)?;
    let count = (first.leading_ones() as usize).clamp(1, 4);
    let bytes: Option<Vec<u8>> = (0..count).map(byte).collect();
    match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
        Some(character) => Some((character.chars().next()?, 3 * count)),
        // A form in Latin-1.
        None => Some((first.into(), 3)),
    }
}

/// JSON, JavaScript and Markdown.
fn backslash(text: &str) -> Option<(char, usize)> {
    Some(match text[1..].chars().next()? {
        'u' => {
            let first = hex(text, 2..6)?;
            if let Some(character) = char::from_u32(first) {
                return Some((character, 6));
            }
            let second = hex(text.get(6..)?.strip_prefix("\\u")?, 0..4)?;
            (char::decode_utf16([first as u16, second as u16]).next()?.ok()?, 12)
        }
        'x' => (char::from_u32(hex(text, 2..4)?)?, 4),
        'n' => ('\n', 2),
        'r' => ('\r', 2),
        't' => ('\t', 2),
        other if other.is_ascii_punctuation() => (other, 2),
        _ => return None,
    })
}

fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(12).position(|byte| byte == b';')?;
    let character = match &text[1..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => ' ',
        name => {
            let number = name.strip_prefix('#')?;
            char::from_u32(match number.strip_prefix(['x', 'X']) {
                Some(digits) => hex(digits, 0..digits.len())?,
                None => number.parse().ok()?,
            })?
        }
    };
    Some((character, end + 1))
}
