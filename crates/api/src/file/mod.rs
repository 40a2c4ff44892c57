//! Reads policies from a YAML file, at least as strictly as the API server would.

mod documents;
mod locate;
#[cfg(test)]
mod tests;
mod text;

use std::fmt;

use serde::Deserialize;
use serde_yaml::Value;

use self::documents::Fault;
use crate::BrowserPolicy;

/// Displays as `FILE:LINE: FIELD: what is wrong`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FileError {
    file: String,
    line: Option<usize>,
    problem: String,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.problem),
            None => write!(f, "{}: {}", self.file, self.problem),
        }
    }
}

/// The `BrowserPolicy` documents of a file, which may be what `kubectl get -o yaml` printed.
/// `BrowserSession` documents are checked and left out, so one file can serve `kubectl` too.
pub fn read_policies(file_name: &str, bytes: &[u8]) -> Result<Vec<BrowserPolicy>, FileError> {
    let error = |line, problem: String| {
        // A parser's message may quote a value of any size.
        let problem = problem.chars().take(1000).collect();
        FileError { file: file_name.to_owned(), line, problem }
    };
    let text = text::decode(bytes).map_err(|(line, problem)| error(line, problem))?;
    let mut policies = Vec::new();
    for (index, document) in serde_yaml::Deserializer::from_str(&text).enumerate() {
        let value = Value::deserialize(document)
            .and_then(|mut value| value.apply_merge().map(|()| value))
            .map_err(|cause| error(cause.location().map(|at| at.line()), cause.to_string()))?;
        documents::collect(value, &mut policies).map_err(|Fault { path, problem }| {
            let field = locate::field_name(&path);
            let problem = if field.is_empty() { problem } else { format!("{field}: {problem}") };
            error(locate::line_of(&text, index, &path), problem)
        })?;
    }
    if policies.is_empty() {
        let problem = "it holds no BrowserPolicy. Start one with apiVersion: cloche.dev/v1alpha1 \
                       and kind: BrowserPolicy";
        return Err(error(None, problem.into()));
    }
    Ok(policies)
}
