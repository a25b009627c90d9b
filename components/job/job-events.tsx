import { OutcomeBadge } from "@/components/ui/badge";
import { Card, Section } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { JobDetail } from "@/lib/jobs/schemas";

export function JobEvents({ events }: Pick<JobDetail, "events">) {
  return (
    <Section title="Events" description="In the provider's order, which may not be the order of arrival.">
      <Card flush>
        <Table label="Events">
          <thead>
            <tr>
              <Th>Outcome</Th>
              <Th>Raw event</Th>
              <Th>Came by</Th>
              <Th>Provider's time</Th>
            </tr>
          </thead>
          <tbody>
            {events.map((event) => (
              <Tr key={event.dedupeKey}>
                <Td className="whitespace-nowrap">
                  <OutcomeBadge outcome={event.outcome} />
                  {event.decides && <span className="ml-2 text-muted text-xs">decides</span>}
                </Td>
                <Td className="font-mono text-xs">{event.rawEvent}</Td>
                <Td>{event.via}</Td>
                <Td className="text-muted">
                  {event.occurredAt ? <RelativeTime time={event.occurredAt} /> : "Not given"}
                </Td>
              </Tr>
            ))}
          </tbody>
        </Table>
      </Card>
    </Section>
  );
}
