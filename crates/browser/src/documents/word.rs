//! A Word document's body and notes as Markdown, with its tracked changes taken as accepted.

use std::fs::File;
use std::io::read_to_string;

use roxmltree::{Document, Node};
use zip::ZipArchive;

use super::{Parsed, table};

pub const BODY: &str = "word/document.xml";

pub fn text_of(archive: &mut ZipArchive<File>) -> Parsed {
    let mut text = String::new();
    for part in [BODY, "word/footnotes.xml", "word/endnotes.xml"] {
        if archive.index_for_name(part).is_some() {
            text += &content(Document::parse(&read_to_string(archive.by_name(part)?)?)?.root());
        }
    }
    Ok(text)
}

fn children<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn attribute<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    node.attributes().find(|it| it.name() == name).map(|it| it.value())
}

/// The value of one of a paragraph's, run's or cell's properties. Empty if it is only present.
fn property<'a>(node: Node<'a, 'a>, name: &'a str) -> Option<&'a str> {
    let all = node.children().find(|child| child.tag_name().name().ends_with("Pr"))?;
    children(all, name).next().map(|it| attribute(it, "val").unwrap_or_default())
}

fn content(node: Node) -> String {
    let inner = || String::from_iter(node.children().map(content));
    let id = || attribute(node, "id").unwrap_or_default();
    match node.tag_name().name() {
        "t" => node.text().unwrap_or_default().to_owned(),
        "tab" => "\t".to_owned(),
        "br" | "cr" => "\n".to_owned(),
        "noBreakHyphen" => "-".to_owned(),
        "pPr" | "del" | "moveFrom" | "Fallback" => String::new(),
        "footnoteReference" | "endnoteReference" => format!("[^{}]", id()),
        "footnote" | "endnote" if attribute(node, "type").is_none() => {
            format!("[^{}]: {}", id(), inner())
        }
        "r" if property(node, "strike").is_some_and(|it| !["0", "false"].contains(&it)) => {
            format!("~~{}~~", inner())
        }
        "p" => paragraph(node, &inner()),
        "tbl" => table(children(node, "tr").map(cells)) + "\n",
        _ => inner(),
    }
}

fn paragraph(node: Node, text: &str) -> String {
    let style = property(node, "pStyle").unwrap_or_default();
    // Word translates the name of this style, and keeps its end.
    let level = ["eading", "berschrift", "Titre", "tulo"]
        .iter()
        .find_map(|name| style.split_once(name)?.1.parse().ok());
    let mark = match level {
        _ if text.trim().is_empty() => return String::new(),
        Some(level @ 1..=6) => "#".repeat(level) + " ",
        _ if property(node, "numPr").is_some() || style.starts_with("List") => "- ".to_owned(),
        _ => String::new(),
    };
    format!("{mark}{}\n\n", text.trim())
}

fn cells(row: Node) -> Vec<String> {
    let spread = |cell: Node| {
        let span = property(cell, "gridSpan").and_then(|it| it.parse().ok()).unwrap_or(1_usize);
        std::iter::once(content(cell))
            .chain(std::iter::repeat(String::new()))
            .take(span.clamp(1, 64))
    };
    children(row, "tc").flat_map(spread).collect()
}
