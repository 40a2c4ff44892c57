//! The difference between two snapshots.

use similar::{Algorithm, ChangeTag, capture_diff_slices};

/// What has gone matters less than what has come.
const MAX_REMOVED_LINES: usize = 10;
const MAX_HAPPENINGS: usize = 12;

/// Added and removed lines, or `None` where a new snapshot would say it better.
pub fn difference(before: &[String], after: &[String], bytes: usize) -> Option<String> {
    let operations = capture_diff_slices(Algorithm::Myers, before, after);
    let changes = operations.iter().flat_map(|operation| operation.iter_changes(before, after));
    let changed: Vec<_> = changes.filter(|change| change.tag() != ChangeTag::Equal).collect();
    let indent_of = |line: &str| line.len() - line.trim_start().len();
    let outermost =
        changed.iter().map(|change| indent_of(change.value_ref())).min().unwrap_or_default();
    let (mut lines, mut removed) = (Vec::new(), 0);
    for change in &changed {
        let is_removal = change.tag() == ChangeTag::Delete;
        removed += usize::from(is_removal);
        if !is_removal || removed <= MAX_REMOVED_LINES {
            let line = change.value_ref();
            let (indent, text) = line.split_at(indent_of(line));
            lines.push(format!(
                "{} {}{}",
                if is_removal { '-' } else { '+' },
                &indent[outermost..],
                text.trim_start_matches("- ")
            ));
        }
    }
    if removed > MAX_REMOVED_LINES {
        lines.push(format!("- ({} more lines have gone)", removed - MAX_REMOVED_LINES));
    }
    let replaced = removed > MAX_REMOVED_LINES && removed * 4 > before.len() * 3;
    Some(lines.join("\n")).filter(|text| text.len() <= bytes && !replaced)
}

pub fn with_happenings(difference: String, happenings: &[String]) -> String {
    let told = happenings.iter().take(MAX_HAPPENINGS).map(|line| format!("~ {line}"));
    Vec::from_iter(Some(difference).filter(|it| !it.is_empty()).into_iter().chain(told)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<String> {
        text.lines().map(str::to_owned).collect()
    }

    #[test]
    fn only_changed_lines_are_shown_and_a_replaced_page_is_not_a_difference() {
        let before = lines("- main\n  - status: \"Old\"\n  - button \"Go\"");
        let after = lines("- main\n  - status: \"New\"\n  - button \"Go\"");
        assert_eq!(
            difference(&before, &after, 100).unwrap(),
            "- status: \"Old\"\n+ status: \"New\""
        );
        assert_eq!(difference(&before, &before, 100).unwrap(), "");
        assert_eq!(difference(&before, &after, 10), None);
        assert_eq!(difference(&lines(&"- row\n".repeat(20)), &after, 1000), None);
    }
}
