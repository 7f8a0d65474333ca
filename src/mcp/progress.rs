//! Tells a client how far a long call has come.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use git_meta_ledger::Progress;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

const POLL: Duration = Duration::from_millis(100);
/// Clients give up on a call that stays silent.
const POLLS_BETWEEN_NOTICES: u64 = 20;

#[derive(Clone, Default)]
pub(super) struct CallProgress {
    pub(super) tests: Progress,
    activity: Arc<Mutex<Option<String>>>,
}

impl CallProgress {
    pub(super) fn say(&self, activity: String) {
        *self.activity.lock().unwrap_or_else(PoisonError::into_inner) = Some(activity);
    }

    /// Sends notices for as long as it is polled, if the client asked for them.
    pub(super) async fn report(&self, context: &RequestContext<RoleServer>) {
        let Some(token) = context.meta.get_progress_token() else {
            return std::future::pending().await;
        };
        let (mut last, mut sent) = (None, 0);
        for poll in 0.. {
            tokio::time::sleep(POLL).await;
            let now = self
                .activity
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone();
            if let Some(activity) = now
                .as_ref()
                .filter(|_| now != last || poll % POLLS_BETWEEN_NOTICES == 0)
            {
                sent += 1;
                let notice = ProgressNotificationParam::new(token.clone(), f64::from(sent))
                    .with_message(format!("{activity}; {} done", self.tests.count()));
                // A client that has gone cancels the call.
                let _ = context.peer.notify_progress(notice).await;
            }
            last = now;
        }
    }
}
