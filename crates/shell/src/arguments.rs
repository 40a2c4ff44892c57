//! Reads a tool's arguments from words, by the tool's own schema.

use cloche_tools::{Arguments, Tool, catalogue};
use serde_json::Value;

const PREFIX: &str = "browser_";
/// Every tool may take these, and only by name.
const COMMON: [&str; 2] = ["session_id", "risk"];

#[derive(Debug, PartialEq)]
pub(crate) enum Request {
    Call(&'static str, Arguments),
    Help(String),
}

struct Parameter<'a> {
    name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

/// Letter case, dashes and underscores do not count.
fn bare(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

pub(crate) fn short_name(tool: &Tool) -> &'static str {
    tool.spec.name.trim_start_matches(PREFIX)
}

/// In the order in which words fill them.
fn parameters(tool: &Tool) -> Vec<Parameter<'_>> {
    let required = tool.input_schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let all = tool.input_schema["properties"].as_object().into_iter().flatten();
    let mut all = Vec::from_iter(all.map(|(name, schema)| Parameter {
        name,
        schema,
        is_required: required.iter().any(|it| it == name),
    }));
    all.sort_by_key(|it| (!it.is_required, it.is_required && it.is_list_of_text()));
    all
}

impl Parameter<'_> {
    fn kind(&self) -> &str {
        self.schema["type"].as_str().unwrap_or_default()
    }

    fn is_switch(&self) -> bool {
        self.kind() == "boolean" && !self.is_required
    }

    fn takes_a_word(&self) -> bool {
        !self.is_switch() && !COMMON.contains(&self.name)
    }

    fn is_list_of_text(&self) -> bool {
        self.schema["items"]["type"] == "string"
    }

    fn add(&self, word: &str, to: &mut Arguments) -> Result<(), String> {
        let wrong = || format!("{} takes {}, and not {word:.80}", self.name, shape(self.schema));
        let choices = self.schema.get("items").unwrap_or(self.schema)["enum"].as_array();
        // The gateway reads `risk` in more spellings than it lists.
        if self.name != "risk" && choices.is_some_and(|all| all.iter().all(|it| it != word)) {
            return Err(wrong());
        }
        if self.is_list_of_text() {
            let list = to.entry(self.name).or_insert(Value::Array(Vec::new()));
            return list.as_array_mut().map(|list| list.push(word.into())).ok_or_else(wrong);
        }
        let value = match (self.kind(), serde_json::from_str::<Value>(word)) {
            ("string", _) => word.into(),
            ("boolean", Ok(value @ Value::Bool(_)))
            | ("number", Ok(value @ Value::Number(_)))
            | ("array", Ok(value @ Value::Array(_)))
            | ("object", Ok(value @ Value::Object(_)))
            | ("", Ok(value)) => value,
            ("integer", Ok(value)) if value.is_i64() || value.is_u64() => value,
            _ => return Err(wrong()),
        };
        match to.insert(self.name.into(), value) {
            Some(_) => Err(format!("{} is given twice", self.name)),
            None => Ok(()),
        }
    }

    fn usage(&self) -> String {
        let more = if self.is_list_of_text() { "..." } else { "" };
        match self.is_required {
            true if self.schema["items"].get("properties").is_some() => {
                format!("'{}'", shape(self.schema))
            }
            true if self.schema["enum"].is_array() || self.kind() == "boolean" => {
                shape(self.schema)
            }
            true => format!("{}{more}", self.name.to_uppercase()),
            false if self.is_switch() => format!("[--{}]", self.name),
            false => format!("[--{} {}]{more}", self.name, shape(self.schema)),
        }
    }
}

fn shape(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return Vec::from_iter(choices.iter().filter_map(Value::as_str)).join("|");
    }
    match (schema["type"].as_str(), schema["properties"].as_object()) {
        (Some("array"), _) if schema["items"]["type"] == "string" => shape(&schema["items"]),
        (Some("array"), _) => format!("[{}, ...]", shape(&schema["items"])),
        (_, Some(fields)) => {
            let fields = fields.iter().map(|(name, field)| format!("\"{name}\": {}", shape(field)));
            format!("{{{}}}", Vec::from_iter(fields).join(", "))
        }
        (Some("string"), _) => "TEXT".into(),
        (Some("number" | "integer"), _) => "N".into(),
        (Some("boolean"), _) => "true|false".into(),
        _ => "JSON".into(),
    }
}

/// Such as `type TARGET TEXT [--submit]`.
pub(crate) fn usage(tool: &Tool) -> String {
    let own = parameters(tool).into_iter().filter(|it| !COMMON.contains(&it.name));
    own.fold(short_name(tool).to_owned(), |line, it| format!("{line} {}", it.usage()))
}

fn help(tool: &Tool) -> String {
    let line = |it: Parameter| {
        let about = it.schema["description"].as_str().unwrap_or_default();
        format!("\n  --{} {}  {about}", it.name, shape(it.schema)).trim_end().to_owned()
    };
    let lines = String::from_iter(parameters(tool).into_iter().map(line));
    format!("cloche call {}\n\n{}\n{lines}", usage(tool), tool.description)
}

pub(crate) fn read(words: &[String]) -> Result<Request, String> {
    let (name, words) = words.split_first().ok_or("name a tool")?;
    let is_named =
        |tool: &&Tool| [tool.spec.name, short_name(tool)].map(bare).contains(&bare(name));
    let tool = catalogue().iter().find(is_named);
    let tool =
        tool.ok_or_else(|| format!("there is no tool {name:.64}. `cloche skill` lists them"))?;
    if words.first().is_some_and(|word| word == "--help") {
        return Ok(Request::Help(help(tool)));
    }
    match fill(tool, words) {
        Ok(arguments) => Ok(Request::Call(tool.spec.name, arguments)),
        Err(problem) => Err(format!("{problem}.\nUsage: cloche call {}", usage(tool))),
    }
}

fn fill(tool: &Tool, words: &[String]) -> Result<Arguments, String> {
    let (parameters, mut arguments, mut plain) = (parameters(tool), Arguments::new(), Vec::new());
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let (name, given) = match word.strip_prefix("--") {
            None => {
                plain.push(word);
                continue;
            }
            Some("") => break,
            Some(flag) => flag.split_once('=').map_or((flag, None), |(name, it)| (name, Some(it))),
        };
        let mut value =
            || given.or_else(|| Some(words.next()?)).ok_or(format!("--{name} needs a value"));
        match parameters.iter().find(|it| bare(it.name) == bare(name)) {
            Some(known) if known.is_switch() => {
                known.add(given.unwrap_or("true"), &mut arguments)?
            }
            Some(known) => known.add(value()?, &mut arguments)?,
            None if name == "json" => {
                let more: Arguments = serde_json::from_str(value()?)
                    .map_err(|cause| format!("--json takes an object: {cause}"))?;
                arguments.extend(more);
            }
            None => {
                return Err(format!(
                    "there is no --{name:.64} here. The flags of `cloche call` go before the tool, \
                     and text that starts with -- goes after a --"
                ));
            }
        }
    }
    let open = |it: &&Parameter| it.takes_a_word() && !arguments.contains_key(it.name);
    let mut open = Vec::from_iter(parameters.iter().filter(open)).into_iter().peekable();
    for word in plain.into_iter().chain(words) {
        // A list takes all the words that are left.
        let next = open.next_if(|it| !it.is_list_of_text()).or_else(|| open.peek().copied());
        next.ok_or("it has too many arguments. Quote a text that has spaces")?
            .add(word, &mut arguments)?;
    }
    match parameters.iter().find(|it| it.is_required && !arguments.contains_key(it.name)) {
        Some(missing) => Err(format!("{} is missing", missing.name)),
        None => Ok(arguments),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn arguments_of(words: &[&str]) -> Result<Value, String> {
        match read(&Vec::from_iter(words.iter().map(|it| it.to_string())))? {
            Request::Call(_, arguments) => Ok(arguments.into()),
            Request::Help(text) => Ok(text.into()),
        }
    }

    #[test]
    fn words_fill_the_arguments_in_order_and_flags_by_name() {
        for (line, expected) in [
            ("navigate http://a.test/?q=1", json!({ "url": "http://a.test/?q=1" })),
            ("browser_click e12 --double-click", json!({ "target": "e12", "doubleClick": true })),
            ("click --x 5 --y=7.5", json!({ "x": 5, "y": 7.5 })),
            (
                "type e5 007 --submit=false",
                json!({ "target": "e5", "text": "007", "submit": false }),
            ),
            ("type --target e5 -5", json!({ "target": "e5", "text": "-5" })),
            ("type e5 -- --submit", json!({ "target": "e5", "text": "--submit" })),
            ("select-option e2 red 1", json!({ "target": "e2", "values": ["red", "1"] })),
            (
                "request_access why a.test b.test",
                json!({ "reason": "why", "hosts": ["a.test", "b.test"] }),
            ),
            ("handle_dialog false", json!({ "accept": false })),
            (r#"fill_form [{"target":"e1"}]"#, json!({ "fields": [{ "target": "e1" }] })),
            (r#"create_session --json {"trace":true}"#, json!({ "trace": true })),
            ("close --session-id s-1", json!({ "session_id": "s-1" })),
        ] {
            assert_eq!(arguments_of(&Vec::from_iter(line.split(' '))), Ok(expected), "{line}");
        }
    }

    #[test]
    fn a_slip_is_named_and_nothing_is_guessed() {
        for (line, says) in [
            ("clik e1", "no tool clik"),
            ("navigate", "url is missing"),
            ("type e5 two words", "too many arguments"),
            ("find two words", "limit takes N"),
            ("click e1 --allow a.test", "go before the tool"),
            ("tabs open", "list|new|close|select"),
            ("resize 1.5 2", "width takes N"),
            ("click --target", "needs a value"),
            ("click --x 1 --x 2", "given twice"),
            ("close s-1", "too many arguments"),
        ] {
            let problem = arguments_of(&Vec::from_iter(line.split(' '))).unwrap_err();
            assert!(problem.contains(says), "{line}: {problem}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn text_stays_text(text in r#"(--|=|true|null|[0-9{}\[\]" \n]|\PC){0,8}"#) {
            let expected = Ok(json!({ "target": "e1", "text": text }));
            prop_assert_eq!(&arguments_of(&["type", "e1", "--", &text]), &expected);
            prop_assert_eq!(&arguments_of(&["type", "e1", "--text", &text]), &expected);
        }
    }
}
