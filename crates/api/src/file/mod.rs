//! Reads policies from a YAML file, at least as strictly as the API server would.

mod documents;
mod locate;
#[cfg(test)]
mod tests;
mod text;
mod values;

use std::fmt;

use serde::Deserialize;
use serde_yaml::Value;

pub use self::values::Values;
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

/// What a policy file holds.
#[derive(Debug, Default)]
pub struct PolicyFile {
    pub policies: Vec<BrowserPolicy>,
    pub secrets: Values,
    pub config_maps: Values,
}

/// Reads a file, which may be what `kubectl get -o yaml` printed. No error quotes a Secret's value.
/// `BrowserSession` documents are checked and left out, so one file can serve `kubectl` too.
pub fn read_policy_file(file_name: &str, bytes: &[u8]) -> Result<PolicyFile, FileError> {
    let error = |line, problem: String| {
        // A parser's message may quote a value of any size.
        let problem = problem.chars().take(1000).collect();
        FileError { file: file_name.to_owned(), line, problem }
    };
    let text = text::decode(bytes).map_err(|(line, problem)| error(line, problem))?;
    let refuse = |line, problem: String| {
        let mut error = error(line, problem);
        error
            .problem
            .extend(text::paste_error(&text, line).map(|paste_error| format!(". {paste_error}")));
        error
    };
    let mut file = PolicyFile::default();
    for (index, document) in serde_yaml::Deserializer::from_str(&text).enumerate() {
        let value = Value::deserialize(document)
            .and_then(|mut value| value.apply_merge().map(|()| value))
            .map_err(|cause| refuse(cause.location().map(|at| at.line()), syntax(&cause, &text)))?;
        documents::collect(value, &mut file).map_err(|fault| {
            refuse(locate::line_of(&text, index, &fault.path), fault.to_string())
        })?;
    }
    if file.policies.is_empty() && file.secrets.is_empty() && file.config_maps.is_empty() {
        let problem = "it holds no BrowserPolicy. Start one with apiVersion: cloche.dev/v1alpha1 \
                       and kind: BrowserPolicy";
        return Err(error(None, problem.into()));
    }
    Ok(file)
}

/// The YAML reader quotes values and keys, and a password that lacks its quotes can be either.
fn syntax(cause: &serde_yaml::Error, text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    if ["kind: secret", "\"secret\"", "'secret'", "data"]
        .iter()
        .any(|sign| lower.match_indices(sign).any(|(at, _)| !lower[..at].ends_with("meta")))
    {
        return "this is not valid YAML. Check the indentation, that no key comes twice, and that \
                values with special characters are in quotes. No more is shown, since the file \
                may hold a Secret"
            .to_owned();
    }
    cause.to_string()
}
