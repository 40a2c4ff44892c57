//! Parts of a script's text, by line and column. A minified script is one long line.

use cloche_protocol::Failure;

use crate::Result;

const CONTEXT_BYTES: usize = 60;

/// A line and a column, both from 1.
type Position = (usize, usize);

pub struct Source {
    pub text: String,
    /// An inline script's places are those of its document, as in the console and in profiles.
    pub start: Position,
}

impl Source {
    fn lines(&self) -> impl Iterator<Item = (Position, &str)> {
        let (line, column) = self.start;
        let place = move |at: usize| (line + at, if at == 0 { column } else { 1 });
        self.text.lines().enumerate().map(move |(at, text)| (place(at), text))
    }

    /// Numbered lines of about `bytes` in all, and where to go on.
    pub fn excerpt(&self, from: Position, mut bytes: usize) -> Result<Vec<String>> {
        let (first, last) = (self.start.0, self.start.0 + self.lines().count().saturating_sub(1));
        if !(first..=last).contains(&from.0) {
            return Err(Failure::invalid(format!("line is {}. Use {first} to {last}.", from.0)));
        }
        let mut shown = Vec::new();
        for ((line, mut column), mut text) in self.lines().skip(from.0 - first) {
            if line == from.0 && from.1 > column {
                text = text.char_indices().nth(from.1 - column).map_or("", |(at, _)| &text[at..]);
                column = from.1;
            }
            let label = format!("{line}: ");
            let fits = text.floor_char_boundary(bytes.saturating_sub(label.len()));
            let is_cut = fits < text.len() || bytes < label.len();
            if fits > 0 || !is_cut {
                shown.push(label.clone() + &text[..fits]);
            }
            if is_cut {
                let column = column + text[..fits].chars().count();
                shown.push(format!(
                    "(Go on with line {line}, column {column}. The last line is {last}.)"
                ));
                break;
            }
            bytes = bytes.saturating_sub(label.len() + fits + 1);
        }
        Ok(shown)
    }

    /// How often `wanted` occurs, in any ASCII case, and the first `most` with what is around them.
    pub fn search(&self, wanted: &str, most: usize) -> (usize, Vec<String>) {
        let (wanted, mut count, mut shown) = (wanted.to_ascii_lowercase(), 0, Vec::new());
        for ((line, column), text) in self.lines() {
            for (at, _) in text.to_ascii_lowercase().match_indices(&wanted) {
                count += 1;
                if count <= most {
                    let start = text.ceil_char_boundary(at.saturating_sub(CONTEXT_BYTES));
                    let end = text.floor_char_boundary(at + wanted.len() + CONTEXT_BYTES);
                    let column = column + text[..at].chars().count();
                    shown.push(format!("  {line}:{column} {}", text[start..end].trim()));
                }
            }
        }
        (count, shown)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_match_is_placed_in_its_document_and_can_be_read_from_there() {
        let source = Source { text: "é pay()\r\nPAY; pay".to_owned(), start: (7, 10) };
        let shown = ["  7:12 é pay()", "  8:1 PAY; pay"].map(str::to_owned);
        assert_eq!(source.search("Pay", 2), (3, shown.into()));
        assert_eq!(source.excerpt((7, 12), 99).unwrap(), ["7: pay()", "8: PAY; pay"]);
        assert_eq!(source.excerpt((1, 1), 99).unwrap_err().message, "line is 1. Use 7 to 8.");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn going_on_as_told_reads_all_of_a_script_in_bounded_parts(
            text in "[aé語\n]{1,80}",
            bytes in 10..40_usize,
        ) {
            let source = Source { text: text.clone(), start: (3, 5) };
            let (mut from, mut read) = (Some((3, 1)), String::new());
            while let Some(place) = from.take() {
                let mut used = 0;
                for line in source.excerpt(place, bytes).unwrap() {
                    let numbers = line.split([' ', ',', '.']).filter_map(|it| it.parse().ok());
                    match (line.split_once(": "), Vec::from_iter(numbers)) {
                        (Some((_, part)), _) => (read, used) = (read + part, used + line.len()),
                        (None, numbers) => from = Some((numbers[0], numbers[1])),
                    }
                }
                prop_assert!(used <= bytes);
            }
            prop_assert_eq!(read, text.replace('\n', ""));
        }
    }
}
