//! The events that a mouse would send.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType, MouseButton,
};
use cloche_protocol::commands::Button;

use super::Point;

#[derive(Clone, Copy, Default)]
pub struct Press {
    pub button: Button,
    pub modifiers: i64,
    /// After the first: 1 for a double click.
    pub more_clicks: i64,
}

impl Press {
    /// `count` is 0 for a move with no button down.
    pub fn event(
        self,
        kind: DispatchMouseEventType,
        at: Point,
        count: i64,
    ) -> DispatchMouseEventParams {
        let (button, bit) = match self.button {
            _ if count == 0 => (MouseButton::None, 0),
            Button::Left => (MouseButton::Left, 1),
            Button::Right => (MouseButton::Right, 2),
            Button::Middle => (MouseButton::Middle, 4),
        };
        DispatchMouseEventParams {
            buttons: Some(if kind == DispatchMouseEventType::MouseReleased { 0 } else { bit }),
            click_count: Some(if kind == DispatchMouseEventType::MouseMoved { 0 } else { count }),
            button: Some(button),
            modifiers: Some(self.modifiers),
            ..DispatchMouseEventParams::new(kind, at.x, at.y)
        }
    }

    pub fn clicks(self, at: Point) -> Vec<DispatchMouseEventParams> {
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased};
        let clicks = (1..=1 + self.more_clicks).flat_map(|count| {
            [MousePressed, MouseReleased].map(|kind| self.event(kind, at, count))
        });
        std::iter::once(self.event(MouseMoved, at, 0)).chain(clicks).collect()
    }
}

pub fn wheel(at: Point, (delta_x, delta_y): (f64, f64)) -> DispatchMouseEventParams {
    DispatchMouseEventParams {
        delta_x: Some(delta_x),
        delta_y: Some(delta_y),
        ..DispatchMouseEventParams::new(DispatchMouseEventType::MouseWheel, at.x, at.y)
    }
}
