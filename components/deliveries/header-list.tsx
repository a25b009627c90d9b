export function HeaderList({ headers }: { headers: Record<string, string> }) {
  return (
    <dl className="wrap-anywhere grid gap-x-4 p-3 font-mono text-xs/5 sm:grid-cols-[fit-content(40%)_minmax(0,1fr)]">
      {Object.entries(headers).map(([name, value]) => (
        <div key={name} className="contents">
          <dt className="text-muted">{name}</dt>
          <dd className="max-sm:mb-1">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
