//! Where the agent's pointer is, and what it holds down from one call to the next.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType,
};
use cloche_protocol::commands::Button;

use crate::page::Point;

#[derive(Default)]
pub struct Hands {
    pub pointer: Point,
    pub button: Option<Button>,
    /// As CDP's bits.
    pub modifiers: i64,
}

impl Hands {
    pub fn note(&mut self, event: &mut DispatchMouseEventParams) {
        event.modifiers = Some(event.modifiers.unwrap_or_default() | self.modifiers);
        self.pointer = Point { x: event.x, y: event.y };
        if event.r#type == DispatchMouseEventType::MouseReleased {
            self.button = None;
        }
    }
}
