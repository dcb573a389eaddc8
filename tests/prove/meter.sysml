// One Rust thread, whose protocol and contract each test fills in.
package Meter {
  private import HAMR::*;

  part def Level :> Struct {
    part n : Base_Types::Integer_32;
    language "GUMBO" /*{ invariants inv percent: n <= 100; }*/
  }

  part def Row :> Array {
    part :>> Base_Type : Base_Types::Integer_32;
    attribute :>> Dimensions = 4;
    attribute :>> Array_Size_Kind = Array_Size_Kinds::Fixed;
  }

  part def Gauge :> Thread {
    attribute :>> Dispatch_Protocol = PROTOCOL;
    attribute :>> Implementation_Language = Rust;
    port x : DataPort { in :>> type : Base_Types::Integer_32; }
    port ratio : DataPort { in :>> type : Base_Types::Float_32; }
    port bump : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port y : DataPort { out :>> type : Base_Types::Integer_32; }
    port scaled : DataPort { out :>> type : Base_Types::Float_32; }
    port level : DataPort { out :>> type : Level; }
    port row : DataPort { out :>> type : Row; }
    language "GUMBO" /*{ CONTRACT }*/
  }

  part def GaugeProcess :> Process {
    attribute :>> Domain = 2;
    part t : Gauge;
  }

  part def Cpu :> Processor { attribute :>> Frame_Period = 1 [s]; }

  part def Top :> System {
    part cpu : Cpu;
    part p : GaugeProcess;
    language "GUMBO" /*{
      composition nominal {
        components gauge = p.t;
        ports y = gauge.y;
        schema { gauge }
        property Anything { at START: y == y; after gauge: y == y; }
      }
    }*/
  }
}
