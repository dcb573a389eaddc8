package Systems {
  private import HAMR::*;
  private import Threads::*;

  part def Cpu :> Processor;

  part def GateProcess :> Process {
    attribute :>> Domain = 3;
    part t : Gate;
  }

  part def StrictProcess :> GateProcess { part :>> t : StrictGate; }

  part def Pair :> System {
    part r : Process { attribute :>> Domain = 4; part t : RustLimits; }
    part c : Process { attribute :>> Domain = 5; part t : CLimits; }
  }

  part def SourceProcess :> Process {
    attribute :>> Domain = 6;
    port amount : EventDataPort { out :>> type : Base_Types::Integer_32; }
    part t : Source;
    connect t.amount to amount;
  }

  abstract part def TallyProcess :> Process {
    port amount : EventDataPort { in :>> type : Base_Types::Integer_32; }
    part t : Tally;
    connect amount to t.amount;
  }

  part def Inner :> System {
    port amount : EventDataPort { in :>> type : Base_Types::Integer_32; }
    part deep : TallyProcess { attribute :>> Domain = 7; part :>> t : DeepTally; }
    connect amount to deep.amount;
  }

  part def Outer :> System {
    port amount : EventDataPort { in :>> type : Base_Types::Integer_32; }
    part inner : Inner;
    part shallow : TallyProcess { attribute :>> Domain = 8; part :>> t : ShallowTally; }
    connect amount to inner.amount;
    connect amount to shallow.amount;
  }

  part def Top :> System {
    part cpu : Cpu;
    part judge : Process { attribute :>> Domain = 2; part t : Judge; }
    part gate : GateProcess;
    part limits : Pair;
    part source : SourceProcess;
    part outer : Outer;
    part words_r : Process { attribute :>> Domain = 9; part t : Words::RustSpeaker; }
    part words_c : Process { attribute :>> Domain = 10; part t : Words::CSpeaker; }
    connection feed : PortConnection connect source.amount to outer.amount;

    language "GUMBO" /*{
      composition feeding {
        components source = source.t; deep = outer.inner.deep.t; shallow = outer.shallow.t;
        ports left = deep.report; right = shallow.report;
        state total = deep.total;
        schema { source; split { sequence { deep }, sequence { shallow } }; label done }

        abstract property Lucky { after deep: total != 13; }
        abstract property Even { at done: HasEvent(left) & HasEvent(right) implies left <= right; }
        property Fair :> Lucky, Even { before deep: total != 31; }
      }
    }*/
  }

  part def Strict :> Top { part :>> gate : StrictProcess; }
}
