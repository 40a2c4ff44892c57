//! The values that a script reads from its environment, since it must not hold them.

use cloche_policy::redaction::HIDDEN;
use cloche_policy::secrets::{Placeholder, placeholders};

use super::language::quote;

pub(super) struct Input {
    pub variable: String,
    /// Safe in a comment.
    pub meaning: String,
}

#[derive(Default)]
pub(super) struct Inputs(pub Vec<Input>);

impl Inputs {
    /// An expression for the text. `place` says where it goes, and `wrap` names a function that
    /// each value from the environment passes through.
    pub fn expression(&mut self, text: &str, place: &str, wrap: Option<&str>) -> String {
        let named = placeholders(text).into_iter().map(|(range, it)| (range, Some(it)));
        let hidden = text.match_indices(HIDDEN).map(|(at, _)| (at..at + HIDDEN.len(), None));
        let mut holes = Vec::from_iter(named.chain(hidden));
        holes.sort_by_key(|(range, _)| range.start);
        let (mut parts, mut end) = (Vec::new(), 0);
        for (range, placeholder) in holes {
            if range.start < end {
                continue;
            }
            parts.extend((range.start > end).then(|| quote(&text[end..range.start])));
            let value = self.read(placeholder, place);
            parts.push(wrap.map_or(value.clone(), |wrap| format!("{wrap}({value})")));
            end = range.end;
        }
        parts.extend((end < text.len() || parts.is_empty()).then(|| quote(&text[end..])));
        parts.join(" + ")
    }

    fn read(&mut self, placeholder: Option<Placeholder>, place: &str) -> String {
        let Some(Placeholder { name, totp }) = placeholder else {
            let count = self.0.iter().filter(|it| it.variable.starts_with("TYPED_")).count();
            let meaning = format!("what was hidden in {place}");
            return format!("env({})", self.add(format!("TYPED_{}", count + 1), meaning));
        };
        let plain = name.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let (function, prefix, what) = match totp {
            true => ("totp", "TOTP", "a code, or the base32 seed, of"),
            false => ("env", "SECRET", "the secret"),
        };
        let meaning = format!("{what} {}", quote(&name));
        format!("{function}({})", self.once(format!("{prefix}_{plain}"), meaning))
    }

    /// Gives the quoted name of the variable that has this meaning.
    pub fn once(&mut self, variable: String, meaning: String) -> String {
        match self.0.iter().find(|input| input.meaning == meaning) {
            Some(known) => quote(&known.variable),
            None => self.add(variable, meaning),
        }
    }

    fn add(&mut self, mut variable: String, meaning: String) -> String {
        if self.0.iter().any(|input| input.variable == variable) {
            variable = format!("{variable}_{}", self.0.len());
        }
        let quoted = quote(&variable);
        self.0.push(Input { variable, meaning });
        quoted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_secret_has_one_variable_and_no_two_share_one() {
        let text = "a{{secret:x-y}}{{secret:x_y}}[hidden]{{totp:x-y}}{{secret:x-y}}\"";
        let expected = r#""a" + env("SECRET_X_Y") + env("SECRET_X_Y_1") + env("TYPED_1") + totp("TOTP_X_Y") + env("SECRET_X_Y") + "\"""#;
        assert_eq!(Inputs::default().expression(text, "a field", None), expected);
    }
}
