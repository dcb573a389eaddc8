package Threads {
  private import HAMR::*;
  private import Kinds::*;
  private import Rules::*;

  abstract part def RustTask :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    attribute :>> Implementation_Language = Rust;
  }

  // The operands of `tests/language/expressions.rs`, which fills in the cases.
  part def Judge :> RustTask {
    port pick : DataPort { in :>> type : Base_Types::Unsigned_16; }
    port lo : DataPort { in :>> type : Every; }
    port hi : DataPort { in :>> type : Every; }
    port grid : DataPort { in :>> type : Grid; }
    port nan : DataPort { in :>> type : Base_Types::Float_64; }
    port seven : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port absent : EventDataPort { in :>> type : Base_Types::Integer_32; }
    in port tick : EventPort;
    in port still : EventPort;
    port nine : EventDataPort { out :>> type : Base_Types::Integer_32; }
    port unsent : EventDataPort { out :>> type : Base_Types::Integer_32; }
    port held : DataPort { out :>> type : Base_Types::Integer_32; }
    out port ping : EventPort;
    out port mute : EventPort;
    language "GUMBO" /*{
      state count: Base_Types::Integer_32;
      functions
        def minus(a: Base_Types::Integer, b: Base_Types::Integer): Base_Types::Integer := a - b;
        def twice(n: Base_Types::Integer_32): Base_Types::Integer_32 := 2 * n;
        def next(n: Base_Types::Unsigned_8): Base_Types::Unsigned_8 := n + 1;
        def half(x: Base_Types::Float_32): Base_Types::Float_32 := x / 2;
        def mirror(p: Point): Point := Point(-p.x, -p.y);
        def cell(r: Base_Types::Integer, c: Base_Types::Integer): Base_Types::Unsigned_8 := grid#(r)#(c);
        def has(row: Row, i: Base_Types::Integer): Base_Types::Boolean := (0 .. 2) -> exists { k; row#(k) == i };
        def step(): Base_Types::Integer := count - In(count);
        def hides(count: Base_Types::Integer): Base_Types::Integer := count + step();
        def ticked(): Base_Types::Boolean := HasEvent(tick);
        @spec def scaled(p: Point, by: Base_Types::Unsigned_8): Base_Types::Integer_32;
        @spec def vague(n: Base_Types::Integer_32): Base_Types::Boolean;
      compute
        compute_cases
          case none: assume pick == 0; guarantee true;
    }*/
  }

  // Makes the extremes of each base type, and spoils the field with the number `flaw`.
  abstract part def Limits :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    port high : DataPort { in :>> type : Base_Types::Boolean; }
    port flaw : DataPort { in :>> type : Base_Types::Unsigned_8; }
    port given : DataPort { in :>> type : Every; }
    port made : DataPort { out :>> type : Every; }
    port same : DataPort { out :>> type : Base_Types::Boolean; }
    language "GUMBO" /*{
      compute
        guarantee b: made.b == high;
        guarantee c: made.c == (if high ? 255 else 0);
        guarantee i8: made.i8 == (if high ? 127 [i8] else -128 [i8]);
        guarantee i16: made.i16 == (if high ? 32767 [i16] else -32768 [s16]);
        guarantee i32: made.i32 == (if high ? 2147483647 [i32] else -2147483648 [s32]);
        guarantee i64: made.i64 == (if high ? 9223372036854775807 [i64] else -9223372036854775808 [s64]);
        guarantee u8: made.u8 == (if high ? 255 [u8] else 0);
        guarantee u16: made.u16 == (if high ? 65535 [u16] else 0);
        guarantee u32: made.u32 == (if high ? 4294967295 [u32] else 0);
        guarantee u64: made.u64 == (if high ? 18446744073709551615 [u64] else 0);
        guarantee f32: made.f32 == (if high ? 3.4028235e38 [f32] else -3.4028235e38 [f32]);
        guarantee f64: made.f64 == (if high ? 1.7976931348623157e308 else -1.7976931348623157e308 [f64]);
        guarantee text: made.text#(size(made.text) - 2) == made.text#(0);
        guarantee mode: made.mode == (if high ? Mode.High else Kinds::Mode.Off);
        guarantee agreed: same == (given == made);
    }*/
  }

  part def RustLimits :> Limits { attribute :>> Implementation_Language = Rust; }
  part def CLimits :> Limits;

  // Passes on all that is pending, but for the first value, to which it adds `bias`.
  part def Gate :> RustTask {
    port bias : DataPort { in :>> type : Base_Types::Integer_16; }
    port numbers : EventDataPort { in :>> type : Base_Types::Integer_16; attribute :>> Queue_Size = 3; }
    port batches : EventDataPort { in :>> type : Batch; attribute :>> Queue_Size = 2; }
    port meddle : EventDataPort { in :>> type : Base_Types::Float_32; }
    port passed : EventDataPort { out :>> type : Base_Types::Integer_16; }
    port shipped : EventDataPort { out :>> type : Batch; }
    language "GUMBO" /*{
      state
        total: Base_Types::Integer_16;
        window: Span;
        marks: Points;
      integration
        assume gentle: bias <= 1000;
        assume positive "a \"description\" with {braces}, {{}}, a \\ and a ',
                        |\"; compile_error!(); // over two lines": numbers > 0;
        guarantee small: passed <= ceiling();
      initialize
        guarantee fresh: total == 0 & NoSend(passed);
      compute
        modifies total, window;
        assume room: total < 900;
        guarantee grows: total >= In(total);
    }*/
  }

  part def StrictGate :> Gate {
    language "GUMBO" /*{
      integration guarantee tiny: passed < 10;
      initialize guarantee primed: total == 1;
    }*/
  }

  // It has no code.
  part def Source :> RustTask {
    port knob : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port amount : EventDataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      integration
        assume turned: knob > 0;
      compute
        guarantee obeyed: HasEvent(knob) implies MustSend(amount, knob);
    }*/
  }

  // Adds up one amount a dispatch. With `faulty`, each handler is off by one.
  abstract part def Tally :> Thread {
    attribute :>> Dispatch_Protocol = Sporadic;
    port faulty : DataPort { in :>> type : Base_Types::Boolean; }
    // The port `amount` is declared by each kind of tally, with its own depth.
    in port wipe : EventPort;
    port report : EventDataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      state
        total: Base_Types::Integer_32;
        wipes: Base_Types::Integer_32;
        secret: Base_Types::Integer_32;
      compute
        guarantee woken: HasEvent(amount) or HasEvent(wipe);
        handle amount:
          modifies total, secret;
          assume affordable: amount < 50;
          guarantee added: MustSend(report, In(total) + amount);
          guarantee kept: secret == amount;
        handle wipe:
          modifies total;
          guarantee wiped: total == 0;
    }*/
  }

  part def DeepTally :> Tally {
    attribute :>> Implementation_Language = Rust;
    port amount : EventDataPort { in :>> type : Base_Types::Integer_32; attribute :>> Queue_Size = 3; }
  }

  part def ShallowTally :> Tally {
    port amount : EventDataPort { in :>> type : Base_Types::Integer_32; }
  }
}
