//! A new browser numbers its refs anew, so an old ref could name another element in it.

use cloche_protocol::{Code, Command, Failure};
use cloche_sessions::Session;
use serde_json::{Value, json};

use crate::Tools;

impl Tools {
    /// After a resume, refuses refs until a command has run that could give new ones.
    pub(crate) fn check_refs(&self, session: &Session, command: &Command) -> Result<(), Failure> {
        if self.beds.has_lost_refs(&session.id) {
            if names_a_ref("", &json!(command)) {
                let message = "that ref is from before the session was resumed, so nothing was \
                    done. Take a new snapshot.";
                return Err(Failure::new(Code::StaleRef, message));
            }
            self.beds.set_lost_refs(&session.id, false);
        }
        Ok(())
    }
}

fn names_a_ref(field: &str, value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.iter().any(|(name, value)| names_a_ref(name, value)),
        Value::Array(items) => items.iter().any(|item| names_a_ref(field, item)),
        Value::String(text) if field.to_ascii_lowercase().ends_with("target") => {
            let bare = text.trim().trim_matches(['[', ']']).trim_start_matches("ref=");
            let number = bare.trim_start_matches('@').strip_prefix('e');
            number.is_some_and(|number| number.parse::<u64>().is_ok())
        }
        _ => false,
    }
}
