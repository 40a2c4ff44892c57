//! The mouse and the keyboard step by step, the selection, and waiting for a value.

use serde_json::json;

use crate::page::holds;

const PAD: &str = r#"<div id="pad" style="position:absolute;left:100px;top:100px;width:200px;height:200px;user-select:none"></div><script>const seen = [];
    for (const type of ['mousedown', 'mousemove', 'mouseup', 'click', 'wheel']) $('pad').addEventListener(type, e => {
      if (type !== 'mousemove' || e.buttons) seen.push(`${type} ${e.offsetX},${e.offsetY}${e.shiftKey ? ' shift' : ''}${e.detail > 1 ? ` ${e.detail}` : ''}`); });</script>"#;

on_both_browsers! {
    async fn the_mouse_goes_down_moves_and_comes_up_by_hand(page) {
        page.show(PAD).await;
        let seen = async || page.ok("evaluate", json!({ "function": "() => seen.splice(0).join('; ')" })).await;
        page.fails("mouse_up", json!({}), "invalid_argument").await;
        for (tool, arguments) in [("mouse_move_xy", json!({ "x": 110, "y": 110 })), ("mouse_down", json!({})), ("keydown", json!({ "key": "Shift" })),
            ("mouse_move_xy", json!({ "x": 150, "y": 120 })), ("keyup", json!({ "key": "Shift" })), ("mouse_up", json!({})), ("mouse_wheel", json!({ "deltaY": 10 }))] {
            page.ok(tool, arguments).await;
        }
        holds(&seen().await, &["mousedown 10,10; mousemove 50,20 shift; mouseup 50,20; click 50,20; wheel 50,20"]);
        page.ok("click", json!({ "target": "#pad", "x": 30, "y": 40, "clickCount": 3 })).await;
        holds(&seen().await, &["click 30,40 3"]);
        holds(&page.fails("click", json!({ "target": "#pad", "x": 300, "y": 1 }), "invalid_argument").await, &["200 by 200 px"]);
        page.ok("drag", json!({ "startTarget": "110,110", "path": ["190,110", "190,190"], "endTarget": "110,190" })).await;
        holds(&seen().await, &["mousemove 90,10; mousemove 90,90", "mouseup 10,90"]);
        page.ok("mouse_drag_xy", json!({ "startX": 110, "startY": 110, "endX": 120, "endY": 170 })).await;
        holds(&seen().await, &["mousedown 10,10", "mouseup 20,70"]);
    }

    async fn a_key_is_repeated_or_held(page) {
        page.show(r#"<input id="n" type="number" value="0"><input id="t" onkeydown="event.repeat && (window.held = true)" onkeyup="record('held', window.held)">"#).await;
        holds(&page.ok("press_key", json!({ "target": "#n", "key": "ArrowUp", "repeat": 7 })).await, &[": \"7\""]);
        page.ok("press_key", json!({ "target": "#t", "key": "a", "hold": 1.5 })).await;
        page.records("held", json!([true])).await;
        page.fails("press_key", json!({ "key": "a", "repeat": 1000 }), "invalid_argument").await;
    }

    async fn text_is_selected_by_its_words_and_read_back(page) {
        page.show(r#"<p>The <b>quick</b>
            brown fox</p><p>The end</p><textarea id="t">one two three</textarea><div contenteditable id="e">plain words</div>"#).await;
        let selected = async || page.ok("read_selection", json!({})).await;
        holds(&selected().await, &["Nothing is selected"]);
        holds(&page.ok("select_text", json!({ "text": "quick brown" })).await, &["~ selected: \"quick brown\""]);
        holds(&page.fails("select_text", json!({ "text": "The" }), "invalid_argument").await, &["2 times"]);
        page.ok("select_text", json!({ "text": "fox", "through": "end" })).await;
        assert!(selected().await.ends_with("\n\nfox\nThe end"));
        page.ok("select_text", json!({ "target": "#t", "text": "two" })).await;
        holds(&page.ok("press_key", json!({ "key": "2" })).await, &["one 2 three"]);
        page.ok("select_text", json!({ "text": "words" })).await;
        page.ok("press_key", json!({ "key": "Control+b" })).await;
        holds(&page.ok("read", json!({ "target": "#e" })).await, &["plain **words**"]);
        page.fails("select_text", json!({ "text": "absent" }), "not_found").await;
    }

    async fn a_controls_value_is_waited_for(page) {
        page.show(r#"<input id="total" value="…"><script>setTimeout(() => $('total').value = '42', 1200)</script>"#).await;
        page.ok("wait_for", json!({ "selector": "#total", "value": "42" })).await;
        holds(&page.fails("wait_for", json!({ "selector": "#total", "value": "4", "timeout": 0 }), "timeout").await, &["holds \"42\""]);
    }
}
