"""One world on many processes: a gateway that lets players in, and a host for each running map.

Ray runs the hosts, and PostgreSQL decides who owns what. See docs/cluster.md.
"""
