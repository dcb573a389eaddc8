// Threads in Rust and in C that go wrong in whatever way a test orders.
package Faults {
  private import HAMR::*;

  enum def Act {
    enum Work;
    enum Log;
    enum Misreport;
    enum Panic;
    enum PanicInLibrary;
    enum WriteNull;
    enum CopyToNull;
    enum CallNull;
    enum Scribble;
    enum Trap;
    enum Recurse;
    enum Hoard;
    enum Spin;
  }

  // A thread acts only on an order whose level is above 700.
  part def Order :> Data {
    part act : Act;
    part level : Base_Types::Integer_32;
  }

  // What a thread holds where the model cannot see it. A dispatch adds one to each.
  part def Hidden :> Data {
    part initialized : Base_Types::Integer_32;
    part zeroed : Base_Types::Integer_32;
    part heap : Base_Types::Integer_32;
    part tally : Base_Types::Integer_32;
  }

  part def Worker :> Thread {
    attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
    attribute :>> Period = 2000 [ms];
  }

  part def RustWorker :> Worker {
    attribute :>> Implementation_Language = Implementation_Languages::Rust;
    port order : EventDataPort { in :>> type : Order; }
    port hidden : DataPort { out :>> type : Hidden; }
    port relay : EventDataPort { out :>> type : Base_Types::Integer_32; }

    language "GUMBO" /*{
      state
        dispatches: Base_Types::Integer_32;

      compute
        guarantee counts:
          dispatches == In(dispatches) + 1 [i32];
    }*/
  }

  part def CWorker :> Worker {
    port order : EventDataPort { in :>> type : Order; }
    port relay : EventDataPort { in :>> type : Base_Types::Integer_32; }
    port hidden : DataPort { out :>> type : Hidden; }
    port echo : EventDataPort { out :>> type : Base_Types::Integer_32; }
  }

  // Its watchdog allows it ten seconds.
  part def SlowWorker :> Worker {
    attribute :>> Compute_Execution_Time = 1 [ms] .. 1000 [ms];
    in port hang : EventPort;
  }

  part def RustProcess :> Process {
    attribute :>> Domain = 2;
    part worker : RustWorker;
    port relay : EventDataPort { out :>> type : Base_Types::Integer_32; }
    connection relayOut : PortConnection connect worker.relay to relay;
  }

  part def CProcess :> Process {
    attribute :>> Domain = 3;
    part worker : CWorker;
    port relay : EventDataPort { in :>> type : Base_Types::Integer_32; }
    connection relayIn : PortConnection connect relay to worker.relay;
  }

  part def SlowProcess :> Process {
    attribute :>> Domain = 4;
    part worker : SlowWorker;
  }

  part def Cpu :> Processor {
    attribute :>> Frame_Period = 2000 [ms];
    attribute :>> Clock_Period = 1 [ms];
  }

  part def Workshop :> System {
    part rust : RustProcess;
    part c : CProcess;
    part slow : SlowProcess;
    part cpu : Cpu;

    connection relayed : PortConnection connect rust.relay to c.relay;
    allocation rustOnCpu : Deployment_Properties::Actual_Processor_Binding allocate rust to cpu;
    allocation cOnCpu : Deployment_Properties::Actual_Processor_Binding allocate c to cpu;
    allocation slowOnCpu : Deployment_Properties::Actual_Processor_Binding allocate slow to cpu;

    language "GUMBO" /*{
      composition nominal {
        components
          sender = rust.worker;
          receiver = c.worker;

        state
          dispatches = sender.dispatches;

        schema {
          sender;
          receiver
        }

        // A test breaks this to see where the token is.
        property Not_Negative {
          after sender:
            dispatches >= 0 [i32];
        }
      }
    }*/
  }
}
