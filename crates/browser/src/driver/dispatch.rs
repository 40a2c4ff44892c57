//! Which handler runs each command.

use cloche_protocol::{Command, Failure, Reply};
use futures::future::BoxFuture;

use super::{Driver, Outcome, journal, logs, recording, transfer};
use crate::secrets::Outgoing;
use crate::state::{Browser, push_bounded};

const REMEMBERED_CANCELS: usize = 256;

/// Commands that need no page, and so need not wait their turn.
pub fn without_page(browser: &Browser, command: &Command) -> Option<Outcome> {
    Some(match command {
        Command::ReadFile(command) => transfer::read_file(browser, command),
        Command::WriteFile(command) => transfer::write_file(browser, command),
        Command::RestoreFile(command) => transfer::restore_file(browser, command),
        Command::ReserveFiles(names) => {
            browser.update(|state| state.files.reserve_names(&names.own, &names.others));
            Ok(Reply::default())
        }
        Command::Cancel(cancel) => {
            let id = cancel.call_id.clone();
            browser.update(|state| push_bounded(&mut state.cancelled, id, REMEMBERED_CANCELS));
            Ok(Reply::default())
        }
        Command::Flush(_) => {
            let mut reply = Reply::default();
            browser.update(|state| state.tell_gateway(&mut reply, true));
            browser.read(Outgoing::new).scrub(reply)
        }
        Command::ReadTrace(command) => recording::read_trace(browser, command),
        Command::ReadActs(_) => journal::read_acts(browser),
        _ => return None,
    })
}

impl Driver {
    pub(super) fn dispatch(&mut self, command: Command) -> BoxFuture<'_, Outcome> {
        match command {
            Command::Navigate(command) => {
                Box::pin(async move { self.navigate(&command.url).await })
            }
            Command::Back(_) => Box::pin(self.travel(-1)),
            Command::Forward(_) => Box::pin(self.travel(1)),
            Command::Reload(_) => Box::pin(self.reload()),
            Command::Tabs(command) => Box::pin(self.tabs(command)),
            Command::Resize(command) => Box::pin(self.resize(command)),
            Command::Scroll(command) => Box::pin(self.scroll(command)),
            Command::WaitFor(command) => Box::pin(self.wait_for(command)),
            Command::Snapshot(command) => Box::pin(self.snapshot(command)),
            Command::Find(command) => Box::pin(self.find(command)),
            Command::Read(command) => Box::pin(self.read(command)),
            Command::Query(command) => Box::pin(self.query(command)),
            Command::Survey(command) => Box::pin(self.survey(command)),
            Command::Screenshot(command) => Box::pin(self.screenshot(command)),
            Command::PrintPdf(command) => Box::pin(self.print_pdf(command)),
            Command::Observe(command) => Box::pin(self.observe(command)),
            Command::Network(command) => Box::pin(self.network(command)),
            Command::Click(command) => Box::pin(self.click(command)),
            Command::Hover(command) => Box::pin(self.hover(command)),
            Command::Drag(command) => Box::pin(self.drag(command)),
            Command::Type(command) => Box::pin(self.type_text(command)),
            Command::PressKey(command) => Box::pin(self.press_key(command)),
            Command::FillForm(command) => Box::pin(self.fill_form(command)),
            Command::SelectOption(command) => Box::pin(self.select_option(command)),
            Command::Upload(command) => Box::pin(self.upload(command)),
            Command::HandleDialog(_) => Box::pin(self.finish()),
            Command::Decide(command) => Box::pin(self.decide(command)),
            Command::Evaluate(command) => Box::pin(self.evaluate(command)),
            Command::GetCookies(command) => Box::pin(self.get_cookies(command)),
            Command::SetCookies(command) => Box::pin(self.set_cookies(command)),
            Command::GetStorage(command) => Box::pin(self.get_storage(command)),
            Command::SetStorage(command) => Box::pin(self.set_storage(command)),
            Command::Console(command) => {
                Box::pin(async move { logs::console(&self.browser, &command) })
            }
            Command::ListDownloads(_) => {
                Box::pin(async { Ok(transfer::list_downloads(&self.browser)) })
            }
            Command::PageInfo(_) => Box::pin(async { Ok(Reply::default()) }),
            Command::HeapSnapshot(_)
            | Command::HeapDiff(_)
            | Command::CollectGarbage(_)
            | Command::CpuProfile(_)
            | Command::PerformanceTrace(_)
            | Command::Coverage(_)
            | Command::WebVitals(_)
            | Command::ListScripts(_)
            | Command::ReadScript(_)
            | Command::SearchScripts(_) => Box::pin(self.diagnose(command)),
            Command::Batch(_)
            | Command::Lighthouse(_)
            | Command::ReadFile(_)
            | Command::WriteFile(_)
            | Command::RestoreFile(_)
            | Command::ReserveFiles(_)
            | Command::Cancel(_)
            | Command::Flush(_)
            | Command::Freeze(_)
            | Command::SaveState(_)
            | Command::Restore(_)
            | Command::ReadTrace(_)
            | Command::ReadActs(_)
            | Command::Perform(_)
            | Command::RequestTakeover(_) => Box::pin(async move {
                without_page(&self.browser, &command)
                    .unwrap_or_else(|| Err(Failure::invalid("a batch holds only page tools.")))
            }),
        }
    }
}
