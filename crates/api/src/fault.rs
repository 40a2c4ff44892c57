//! What is wrong with a resource, and in which field.

use std::fmt;

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

/// Displays as `spec.egress.allow[0].host: what is wrong`.
pub(crate) struct Fault {
    pub path: Vec<Step>,
    pub problem: String,
}

/// `field` is such as `metadata.name`, or empty for the value at hand.
pub(crate) fn fault(field: &str, problem: impl ToString) -> Fault {
    let path = field.split_terminator('.').map(|key| Step::Key(key.into())).collect();
    Fault { path, problem: problem.to_string() }
}

impl Fault {
    /// The same fault, as the parent that `step` leads from sees it.
    pub fn below(mut self, step: Step) -> Self {
        self.path.insert(0, step);
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let steps = self.path.iter().map(|step| match step {
            Step::Key(key) => format!(".{key}"),
            Step::Index(index) => format!("[{index}]"),
        });
        match steps.collect::<String>().trim_start_matches('.') {
            "" => f.write_str(&self.problem),
            field => write!(f, "{field}: {}", self.problem),
        }
    }
}
