download_file:
  backing: recorded
  differences:
    - "`id` is known in the plan, and a changed source is downloaded again as an update, not a replacement."
    - With a `checksum`, a change at the URL is ignored.
    - "`id` has the name that the node stores, in which unusual characters are `_`."
    - An imported file is not downloaded again.
file:
  backing: recorded
  differences:
    - "`id` is known in the plan, and new content is written in place; only another name or place replaces the file."
    - A changed local source, and a stored file that was changed outside, are written again.
    - "`file_tag` is the content's SHA-256, and `file_size` the stored size."
    - Content that needs SSH fails the plan when there are no SSH credentials.
disk: {backing: recorded, differences: [bpg has no such type.]}
data.files: {backing: recorded}
