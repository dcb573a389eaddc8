// Names that are keywords of Rust or C.
package Words {
  private import HAMR::*;

  alias U for Base_Types::Unsigned_8;

  enum def Word { 'Self'; 'struct'; 'true'; 'void'; }

  part def Words :> Struct {
    part 'type' : U; part 'self' : U; part self_ : U; part int : U; part match : Word;
    part 'Self' : U; part 'abstract' : U; part 'as' : U; part 'async' : U; part 'await' : U;
    part 'become' : U; part 'box' : U; part 'break' : U; part 'const' : U; part 'continue' : U;
    part 'crate' : U; part 'do' : U; part 'dyn' : U; part 'else' : U; part 'enum' : U;
    part 'extern' : U; part 'false' : U; part 'final' : U; part 'fn' : U; part 'for' : U;
    part 'gen' : U; part 'if' : U; part 'impl' : U; part 'in' : U; part 'let' : U;
    part 'loop' : U; part 'macro' : U; part 'mod' : U; part 'move' : U; part 'mut' : U;
    part 'override' : U; part 'priv' : U; part 'pub' : U; part 'ref' : U; part 'return' : U;
    part 'static' : U; part 'struct' : U; part 'super' : U; part 'trait' : U; part 'true' : U;
    part 'try' : U; part 'typeof' : U; part 'union' : U; part 'unsafe' : U; part 'unsized' : U;
    part 'use' : U; part 'virtual' : U; part 'where' : U; part 'while' : U; part 'yield' : U;
    part 'NULL' : U; part '_Atomic' : U; part '_Bool' : U; part 'alignas' : U;
    part 'asm' : U; part 'assert' : U; part 'auto' : U; part 'bool' : U; part 'case' : U;
    part 'char' : U; part 'default' : U; part 'double' : U; part 'float' : U; part 'goto' : U;
    part 'inline' : U; part 'linux' : U; part 'long' : U; part 'register' : U; part 'restrict' : U;
    part 'short' : U; part 'signed' : U; part 'sizeof' : U; part 'static_assert' : U; part 'switch' : U;
    part 'typedef' : U; part 'unix' : U; part 'unsigned' : U; part 'void' : U; part 'volatile' : U;
    language "GUMBO" /*{ invariants inv const: type <= self & match != Word.void; }*/
  }

  // Sends `struct` on, with another `int`. It is wrong by `self`.
  abstract part def Speaker :> Thread {
    attribute :>> Dispatch_Protocol = Sporadic;
    port 'struct' : DataPort { in :>> type : Words; }
    port 'self' : DataPort { in :>> type : U; }
    in port 'while' : EventPort;
    port 'return' : EventDataPort { out :>> type : Words; }
    language "GUMBO" /*{
      state static: U;
      functions def impl(super: Words): Base_Types::Integer := super.type + super.self + super.self_;
      compute
        handle while:
          guarantee fn: return.int == impl(struct) & return.match == Word.struct;
          guarantee let: (0 .. 0) -> forAll { mut; static == self + mut };
    }*/
  }

  part def RustSpeaker :> Speaker { attribute :>> Implementation_Language = Rust; }
  part def CSpeaker :> Speaker;
}
