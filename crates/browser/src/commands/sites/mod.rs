//! Following a site's description: reading its pages, and running its recipes.

mod consent;
mod steps;

use cloche_protocol::commands::Survey;
use cloche_protocol::outputs::SiteItems;
use cloche_protocol::{Code, Failure};
pub use consent::{decide_recipe, perform};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::in_range;
use crate::driver::{Handler, Step};
use crate::live::request_takeover;
use crate::page::Page;
use crate::{Done, Result};

#[derive(Deserialize)]
struct Surveyed {
    captcha: Option<String>,
    items: Vec<Map<String, Value>>,
}

impl Handler for Survey {
    async fn run(self, Step { page, .. }: &mut Step<'_>) -> Result<Done<SiteItems>> {
        in_range("limit", Some(self.limit), 0, 1..=100)?;
        let top = page.top().await?;
        let Surveyed { captcha, items } = page.look(&top, "surveyPage", json!(self)).await?;
        match captcha {
            Some(captcha) => Err(hand_over(page, &captcha)),
            None => Ok(Done::new("", SiteItems { items })),
        }
    }
}

/// A CAPTCHA is there to be passed by a person, so nothing is tried on it.
pub fn hand_over(page: &Page<'_>, captcha: &str) -> Failure {
    let message = format!("the site asks for a verification ({captcha}).");
    request_takeover(page.browser, &format!("Please help: {message}"));
    Failure::new(Code::CaptchaDetected, message)
}
