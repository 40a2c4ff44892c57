//! Scrolling the page, a pane or a frame.

use cloche_protocol::Failure;
use cloche_protocol::commands::Scroll;
use cloche_protocol::outputs::Empty;
use cloche_protocol::recording::RecordedAction;
use serde::Deserialize;
use serde_json::json;

use crate::driver::{Handler, Step, Targets};
use crate::{Done, Result};

const MAX_SCROLL: f64 = 10_000_000.0;

#[derive(Deserialize)]
struct Scrolled {
    moved: bool,
    position: i64,
    end: i64,
}

impl Handler for Scroll {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let Self { target, delta_x, delta_y } = self;
        for (name, delta) in [("deltaX", delta_x), ("deltaY", delta_y)] {
            if let Some(delta) = delta.filter(|delta| delta.abs() > MAX_SCROLL) {
                return Err(Failure::invalid(format!(
                    "{name} is {delta}. Use -{MAX_SCROLL} to {MAX_SCROLL}."
                )));
            }
        }
        let mut element = step.locate_optional(target.as_deref()).await?;
        let mut document = step.page.top().await?;
        if let Some(outer) = element.clone() {
            // To scroll an iframe is to scroll the page in it.
            let inner = if delta_x.or(delta_y).is_some() {
                step.page.frame_of(&outer).await?.and_then(|frame| frame.document)
            } else {
                None
            };
            element.take_if(|_| inner.is_some());
            document = inner.unwrap_or(outer.document);
        }
        step.begin(Some(&document)).await?;
        let request = json!({ "ref": element.map(|element| element.number), "deltaX": delta_x, "deltaY": delta_y });
        let Scrolled { moved, position, end } =
            step.page.call(&document, "scrollPane", request).await?;
        let text = format!(
            "{} {position} px down, of {}.",
            if moved { "Now" } else { "Nothing moved: still" },
            end.max(0)
        );
        Ok(step.finish().await?.with(text, Empty {}))
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let (x, y) = (self.delta_x, self.delta_y);
        let by = x.or(y).map(|_| (x.unwrap_or_default(), y.unwrap_or_default()));
        Some(vec![RecordedAction::Scroll { on: targets.optional(&self.target)?, by }])
    }
}
