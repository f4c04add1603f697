import type { Outcomes } from "../api/client";
import { useRole } from "../api/overview";
import { Dialog, DialogForm, openDialog } from "../components/dialog";
import { ReasonField } from "../components/fields";
import { count } from "../lib/format";

interface BulkProps {
  verb: string;
  /** What it applies to, and with what effect. */
  explanation: string;
  isDangerous?: boolean;
  change: (reason: string) => Promise<Outcomes>;
}

function BulkDialog({ verb, explanation, isDangerous, change }: BulkProps) {
  const act = async (reason: string) => {
    const { tried, refusals } = await change(reason);
    const done = `${count(tried - refusals.length)} of ${count(tried)} done`;
    if (refusals.length > 0) throw new Error(`${done}. The first refusal: ${refusals[0]}`);
    return done;
  };
  return (
    <Dialog title={verb}>
      <DialogForm verb={verb} isDangerous={isDangerous} act={act}>
        <p>{explanation}</p>
        <ReasonField />
      </DialogForm>
    </Dialog>
  );
}

export function BulkButton(props: BulkProps) {
  if (!useRole("operate")) return null;
  return (
    <button type="button" onClick={() => openDialog(<BulkDialog {...props} />)}>
      {props.verb}
    </button>
  );
}
