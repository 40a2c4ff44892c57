//! Scrolling the page, a pane or a frame.

use cloche_protocol::commands::Scroll;
use cloche_protocol::{Failure, Reply};
use serde::Deserialize;
use serde_json::json;

use super::{Driver, Outcome};

const MAX_SCROLL: f64 = 10_000_000.0;

#[derive(Deserialize)]
struct Scrolled {
    moved: bool,
    position: i64,
    end: i64,
}

impl Driver {
    pub(super) async fn scroll(&mut self, Scroll { target, delta_x, delta_y }: Scroll) -> Outcome {
        for (name, delta) in [("deltaX", delta_x), ("deltaY", delta_y)] {
            if let Some(delta) = delta.filter(|delta| delta.abs() > MAX_SCROLL) {
                return Err(Failure::invalid(format!(
                    "{name} is {delta}. Use -{MAX_SCROLL} to {MAX_SCROLL}."
                )));
            }
        }
        let mut element = self.locate_optional(target.as_deref()).await?;
        let mut document = self.top().await?;
        if let Some(outer) = element.clone() {
            // To scroll an iframe is to scroll the page in it.
            let inner = if delta_x.or(delta_y).is_some() {
                self.frame_of(&outer).await?.and_then(|frame| frame.document)
            } else {
                None
            };
            element.take_if(|_| inner.is_some());
            document = inner.unwrap_or(outer.document);
        }
        self.begin(Some(&document)).await?;
        let request = json!({ "ref": element.map(|element| element.number), "deltaX": delta_x, "deltaY": delta_y });
        let Scrolled { moved, position, end } = self.call(&document, "scrollPane", request).await?;
        let text = format!(
            "{} {position} px down, of {}.",
            if moved { "Now" } else { "Nothing moved: still" },
            end.max(0)
        );
        Ok(Reply { text: Some(text), ..self.finish().await? })
    }
}
