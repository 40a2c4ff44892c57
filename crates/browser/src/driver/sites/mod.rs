//! Following a site's description: reading its pages, and running its recipes.

mod consent;
mod steps;

use cloche_protocol::commands::Survey;
use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Driver, Outcome, answer, in_range};

#[derive(Deserialize)]
struct Surveyed {
    wall: Option<String>,
    items: Vec<Value>,
}

impl Driver {
    pub(super) async fn survey(&mut self, survey: Survey) -> Outcome {
        in_range("limit", Some(survey.limit), 0, 1..=100)?;
        let top = self.top().await?;
        let Surveyed { wall, items } = self.look(&top, "surveyPage", json!(survey)).await?;
        match wall {
            Some(wall) => Err(self.hand_over(&wall)),
            None => Ok(answer("", json!({ "items": items }))),
        }
    }

    /// A wall is there to be passed by a person, so nothing is tried on it.
    fn hand_over(&self, wall: &str) -> Failure {
        let message = format!("the site asks for a verification ({wall}).");
        self.browser.update(|state| state.request_takeover(&format!("Please help: {message}")));
        Failure::new(Code::CaptchaDetected, message)
    }
}
