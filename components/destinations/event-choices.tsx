import { Checkbox } from "@/components/ui/form";
import { FORWARD_TYPES, type ForwardType, OUTCOME_TYPES } from "@/lib/forwarding/words";

interface Props {
  chosen: ForwardType[];
  onChange: (chosen: ForwardType[]) => void;
}

/** The outcomes share one box, since the form chooses among them under Outcomes. */
export function EventChoices({ chosen, onChange }: Props) {
  const outcomeTypes = OUTCOME_TYPES.filter((type) => chosen.includes(type));
  const isPartial = outcomeTypes.length > 0 && outcomeTypes.length < OUTCOME_TYPES.length;
  const groups: { when: string; types: readonly ForwardType[] }[] = [
    { when: "A job finishes", types: isPartial ? outcomeTypes : OUTCOME_TYPES },
    { when: "Its cost, metadata, outputs or files change later", types: ["job.updated"] },
    { when: "Landfall stops waiting for a job", types: ["job.given_up"] },
  ];
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">Events</legend>
      {groups.map(({ when, types }) => (
        <Checkbox
          key={when}
          label={
            <>
              {when}{" "}
              {types !== OUTCOME_TYPES && (
                <span className="font-mono text-muted text-xs">{types.join(", ")}</span>
              )}
            </>
          }
          checked={types.some((type) => chosen.includes(type))}
          onChange={({ target }) =>
            onChange(
              FORWARD_TYPES.filter((type) => (types.includes(type) ? target.checked : chosen.includes(type))),
            )
          }
        />
      ))}
    </fieldset>
  );
}
