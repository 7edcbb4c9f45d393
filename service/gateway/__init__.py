"""The public HTTP interface. It stores results and answers from them; heavy work is the model server's."""
