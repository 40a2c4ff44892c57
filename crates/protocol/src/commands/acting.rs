//! Commands that give a page input. A `target` is a ref or a unique CSS selector.

use super::{choices, parameters};

parameters! {
    /// Takes `target`, `x` and `y` in the viewport, or all three for a point within the target.
    Click {
        ..
        target: Option<String>,
        x: Option<f64>,
        y: Option<f64>,
        button: Button,
        double_click: bool,
        click_count: Option<usize>,
        modifiers: Vec<Modifier>,
    }

    Hover {
        ..
        target: Option<String>,
        x: Option<f64>,
        y: Option<f64>,
    }

    Type {
        target: String,
        text: String,
        ..
        /// Press Enter after
        submit: bool,
        /// Key by key
        slowly: bool,
        append: bool,
        /// Hide the text from now on
        sensitive: bool,
    }

    FillForm { fields: Vec<Field>, }

    /// The element itself says whether it is typed into, checked or selected from.
    Field {
        target: String,
        /// Text, option, or true/false
        value: String,
    }

    PressKey {
        /// Such as Enter or Control+a
        key: String,
        ..
        target: Option<String>,
        repeat: Option<usize>,
        /// Seconds to hold it
        hold: Option<f64>,
    }

    /// The key stays down, or comes up.
    HoldKey {
        key: String,
        down: bool,
    }

    /// At the pointer.
    MouseButton {
        down: bool,
        ..
        button: Button,
    }

    /// At the pointer, or at `x` and `y`.
    Wheel {
        ..
        delta_x: f64,
        delta_y: f64,
        x: Option<f64>,
        y: Option<f64>,
    }

    /// With no `text`: all of the target's.
    SelectText {
        ..
        target: Option<String>,
        /// Its first words, in their letter case
        text: Option<String>,
        /// Its last words
        through: Option<String>,
        /// Which match of text, from 1
        occurrence: Option<usize>,
    }

    /// Takes `values` or `index`.
    SelectOption {
        target: String,
        ..
        /// Values or labels
        values: Vec<String>,
        index: Option<usize>,
        by: OptionMatch,
    }

    Drag {
        start_target: String,
        end_target: String,
        ..
        /// x,y points between
        path: Vec<String>,
    }

    /// Sends or drops a held write. A sent one is answered like the action that it belongs to.
    Decide {
        hold: String,
        send: bool,
        ..
        /// Also lets its like pass for the rest of the session, if of kind Write.
        remember: bool,
    }

    HandleDialog {
        accept: bool,
        ..
        prompt_text: Option<String>,
    }
}

choices! {
    Button "lowercase" { Left, Right, Middle }
    Modifier "PascalCase" { Alt, Control, ControlOrMeta, Meta, Shift }
    OptionMatch "lowercase" { Any, Value, Label }
}
