// One C thread, whose inputs nothing feeds.
package One {
  private import HAMR::*;

  enum def Gear { enum Low; enum High; }

  part def Row :> Array {
    part :>> Base_Type : Base_Types::Integer_32;
    attribute :>> Dimensions = 4;
  }

  part def Span :> Data {
    part low : Base_Types::Integer_32;
    part high : Base_Types::Integer_32;
    language "GUMBO" /*{ invariants inv ordered: low <= high; }*/
  }

  part def Worker :> Thread {
    attribute :>> Dispatch_Protocol = Periodic;
    PORTS
    language "GUMBO" /*{ CONTRACT }*/
  }

  part def Home :> Process {
    attribute :>> Domain = 2;
    part t : Worker;
  }

  part def Computer :> Processor {
    attribute :>> Frame_Period = 100 [ms];
    attribute :>> Clock_Period = 1 [ms];
  }

  part def Site :> System {
    part p : Home;
    part cpu : Computer;
    allocation on : Deployment_Properties::Actual_Processor_Binding allocate p to cpu;
  }
}
