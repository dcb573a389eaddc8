pub mod a_source_app;
