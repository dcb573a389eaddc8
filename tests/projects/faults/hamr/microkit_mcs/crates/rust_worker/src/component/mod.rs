pub mod rust_worker_app;
