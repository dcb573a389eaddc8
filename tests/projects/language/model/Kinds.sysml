package Kinds {
  private import HAMR::*;

  enum def Mode { enum Off; enum Low; High; }

  part def Every :> Struct {
    part b : Base_Types::Boolean;
    part i64 : Base_Types::Integer_64;
    part c : Base_Types::Character;
    part i32 : Base_Types::Integer_32;
    part i8 : Base_Types::Integer_8;
    part i16 : Base_Types::Integer_16;
    part u8 : Base_Types::Unsigned_8;
    part u64 : Base_Types::Unsigned_64;
    part u16 : Base_Types::Unsigned_16;
    part u32 : Base_Types::Unsigned_32;
    part f32 : Base_Types::Float_32;
    part text : Base_Types::String;
    part f64 : Base_Types::Float_64;
    attribute mode : Mode;
  }

  part def Row :> Array {
    part :>> Base_Type : Base_Types::Unsigned_8;
    attribute :>> Dimensions = 3;
  }

  part def Grid :> Array {
    part :>> Base_Type : Row;
    attribute :>> Dimensions = 2;
  }

  part def Point :> Data {
    part x : Base_Types::Integer_8;
    part y : Base_Types::Float_32;
  }

  part def Points :> Array {
    part :>> Base_Type : Point;
    attribute :>> Dimensions = 2;
  }

  part def Span :> Data {
    part low : Base_Types::Integer_16;
    part high : Base_Types::Integer_16;
    language "GUMBO" /*{
      functions def width(): Base_Types::Integer := high - low;
      invariants inv ordered: width() >= 0;
    }*/
  }

  part def Spans :> Array {
    part :>> Base_Type : Span;
    attribute :>> Dimensions = 3;
  }

  part def Batch :> Data {
    part tag : Base_Types::Unsigned_8;
    part spans : Spans;
    language "GUMBO" /*{ invariants inv tagged: tag != 13; }*/
  }
}

package Rules {
  private import HAMR::*;
  private import Kinds::*;

  language "GUMBO" /*{
    library
      functions
        def ceiling(): Base_Types::Integer_32 := 100 [i32];
        def headroom(n: Base_Types::Integer_32): Base_Types::Integer_32 := ceiling() - n;
        def twice(n: Base_Types::Integer_32): Base_Types::Integer_32 := 0;
        @spec def sum(row: Row): Base_Types::Unsigned_16;
        @spec def lawful(n: Base_Types::Integer_32): Base_Types::Boolean;
  }*/
}
