// Each property fails to be proved, most from a state that their assertions pin down.
package Replay {
  private import HAMR::*;

  part def Doubler :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    attribute :>> Implementation_Language = Rust;
    port given : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port twice : DataPort { out :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{
      state mode: Base_Types::Unsigned_8;
      compute
        assume known: mode < 9;
        guarantee natural: twice >= 0;
    }*/
  }

  part def Tally :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    port twice : DataPort { in :>> type : Base_Types::Integer_32; }
    language "GUMBO" /*{ state total: Base_Types::Integer_32; }*/
  }

  part def A :> Process {
    attribute :>> Domain = 2;
    part doubler : Doubler;
    port twice : DataPort { out :>> type : Base_Types::Integer_32; }
    connection c : PortConnection connect doubler.twice to twice;
  }

  part def B :> Process {
    attribute :>> Domain = 3;
    part tally : Tally;
    port twice : DataPort { in :>> type : Base_Types::Integer_32; }
    connection c : PortConnection connect twice to tally.twice;
  }

  part def Computer :> Processor {
    attribute :>> Frame_Period = 100 [ms];
    attribute :>> Clock_Period = 1 [ms];
  }

  part def Site :> System {
    part a : A;
    part b : B;
    part cpu : Computer;
    connection c : PortConnection connect a.twice to b.twice;
    allocation aOn : Deployment_Properties::Actual_Processor_Binding allocate a to cpu;
    allocation bOn : Deployment_Properties::Actual_Processor_Binding allocate b to cpu;
    language "GUMBO" /*{
      composition main {
        components doubler = a.doubler; tally = b.tally;
        ports given = doubler.given; twice = doubler.twice;
        state mode = doubler.mode; total = tally.total;
        schema { doubler; tally }

        abstract property Doubled {
          before doubler: HasEvent(given) and given == 21;
          after doubler: twice == 42;
        }
        property Weak :> Doubled { before doubler: mode == 0; }
        property Wrong :> Doubled { before doubler: mode == 1; }
        property Negative :> Doubled { before doubler: mode == 2; }
        property Panics :> Doubled { before doubler: mode == 3; }
        property Rejected :> Doubled { before doubler: mode == 9; }
        property Hidden { before tally: total == 5; after tally: total == 6; }
        property Uncarried { after tally: twice == 42; }
        property Mixed { after doubler: twice > 0 and total == 1; }
        property Starts { at START: mode == 0; }
      }
    }*/
  }
}
