//! How each language spells a call. All text enters a script through [`quote`].

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Python,
    TypeScript,
}

/// A string literal of both languages, on one line, and with nothing in it that hides or reorders
/// the code around it.
pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            // The two languages have no escape in common for those past U+FFFF.
            ' '..='~' | '\u{10000}'.. => quoted.push(character),
            _ if character.is_alphanumeric() => quoted.push(character),
            _ => quoted.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
    quoted + "\""
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

impl Language {
    pub(super) fn pick<T>(self, python: T, typescript: T) -> T {
        match self {
            Self::Python => python,
            Self::TypeScript => typescript,
        }
    }

    pub(super) fn boolean(self, value: bool) -> String {
        self.pick(if value { "True" } else { "False" }.to_owned(), value.to_string())
    }

    /// From Python's spelling.
    pub(super) fn name(self, snake: &str) -> String {
        let mut words = snake.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        let camel = words.fold(first, |all, word| all + &word[..1].to_uppercase() + &word[1..]);
        self.pick(snake.to_owned(), camel)
    }

    pub(super) fn call(
        self,
        name: &str,
        arguments: &[String],
        options: &[(&str, String)],
    ) -> String {
        let named = options
            .iter()
            .map(|(key, value)| format!("{}{}{value}", self.name(key), self.pick("=", ": ")));
        let named = Vec::from_iter(named).join(", ");
        let named =
            (!options.is_empty()).then(|| self.pick(named.clone(), format!("{{ {named} }}")));
        let all = Vec::from_iter(arguments.iter().cloned().chain(named));
        format!("{}({})", self.name(name), all.join(", "))
    }

    pub(super) fn statement(self, call: &str) -> String {
        self.pick(call.to_owned(), format!("await {call};"))
    }

    /// Text that is not ours must be quoted.
    pub(super) fn comment(self, text: &str) -> String {
        format!("{} {text}", self.pick("#", "//"))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::test_runner::TestRunner;

    use super::*;

    fn printed_by(program: &str, source: &str) -> Vec<String> {
        let mut command = Command::new(program);
        command.arg("-").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("this test needs python3 and node");
        child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
    }

    #[test]
    fn any_text_stays_that_text_in_a_literal_and_a_comment_of_both_languages() {
        let nasty = "(\"|'|`|\\\\|\\$\\{|\\}|\n|\r|\0|\u{85}|\u{2028}|\u{202e}|\\*/|u0022|\\PC|(?s:.)){0,12}";
        let mut runner = TestRunner::deterministic();
        let texts = (0..2000).map(|_| nasty.new_tree(&mut runner).unwrap().current());
        let texts: Vec<String> = texts.collect();
        let lines = |language: Language| {
            let line =
                |text: &String| format!("{}, {}\n", quote(text), language.comment(&quote(text)));
            String::from_iter(texts.iter().map(line))
        };
        let python = format!("import json\nprint(json.dumps([\n{}]))", lines(Language::Python));
        assert_eq!(printed_by("python3", &python), texts);
        let node = format!("console.log(JSON.stringify([\n{}]))", lines(Language::TypeScript));
        assert_eq!(printed_by("node", &node), texts);
    }
}
