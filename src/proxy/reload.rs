//! Reads the certificates and the class files again when they change.

use std::sync::{Arc, PoisonError};

use super::class_tags::ClassTags;
use super::metrics::ReloadResult;
use super::options::Options;
use super::state::{Proxy, TagSource};
use super::watch::FileWatcher;
use crate::error::Result;
use crate::text::wording;

/// Watches the three groups of files that the proxy reads.
pub struct Reloader {
    server_certificates: FileWatcher,
    upstream_certificates: FileWatcher,
    classes: FileWatcher,
}

impl Reloader {
    pub fn new(options: &Options) -> Result<Reloader> {
        Ok(Reloader {
            server_certificates: FileWatcher::new(&options.server_files.paths())?,
            upstream_certificates: FileWatcher::new(&options.upstream_files.paths())?,
            classes: FileWatcher::new(&options.classes)?,
        })
    }

    pub fn reload_changed_files(&mut self, proxy: &Proxy) {
        if self.server_certificates.has_changed() {
            let loaded = proxy.options.server_files.load();
            let result = loaded.map(|tls| proxy.server.replace_tls(tls));
            report_certificates(proxy, "the proxy's certificates", result);
        }
        if self.upstream_certificates.has_changed() {
            let loaded = proxy.options.upstream_files.load();
            let result = loaded.map(|tls| proxy.upstream.replace_tls(tls));
            report_certificates(proxy, "the certificates for the extension", result);
        }
        if self.classes.has_changed() {
            proxy.metrics.reloads.count(proxy.load_classes());
        }
    }
}

fn report_certificates(proxy: &Proxy, subject: &str, result: Result<()>) {
    match result {
        Ok(()) => {
            proxy.metrics.reloads.count(ReloadResult::Loaded);
            proxy.log.write(format!("info: reloaded {subject}"));
        }
        Err(error) => {
            proxy.metrics.reloads.count(ReloadResult::Failed);
            let line = format!("error: {error}; {subject} were not reloaded");
            proxy.log.write(line);
        }
    }
}

impl Proxy {
    /// Reads the class files, and logs their errors.
    pub(super) fn load_classes(&self) -> ReloadResult {
        let TagSource::Classes(current) = &self.tag_source else {
            return ReloadResult::Loaded;
        };

        // Unlike a certificate, a class that cannot be read does not keep its old version. The old
        // tags might let through what the new ones withhold.
        let loaded = Arc::new(ClassTags::load(
            &self.options.classes,
            &self.options.settings,
        ));
        *current.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&loaded);

        for error in &loaded.errors {
            self.log.write(format!("error: {error}"));
        }
        let classes = wording::count(loaded.class_count(), "ClusterClass");
        self.log.write(format!("info: loaded {classes}"));

        if loaded.errors.is_empty() {
            ReloadResult::Loaded
        } else {
            ReloadResult::Failed
        }
    }
}
