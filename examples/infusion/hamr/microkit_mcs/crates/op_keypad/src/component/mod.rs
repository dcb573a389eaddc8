pub mod op_keypad_app;
