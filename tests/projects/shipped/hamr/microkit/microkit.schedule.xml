<domain_schedule>
  <domain name="domain_1" length="10" />
  <domain name="domain_2" length="50" />
  <domain name="domain_1" length="10" />
  <domain name="domain_3" length="50" />
  <domain name="domain_1" length="10" />
  <domain name="domain_4" length="50" />
</domain_schedule>
